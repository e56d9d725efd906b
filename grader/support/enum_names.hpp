// Converts between an enum and the names that files and command lines use for its values.
//
// An enum takes part by declaring one table beside itself, in the order of its values:
//
//   enum class Colour : std::uint8_t { red, green };
//   constexpr auto names_of(Colour /*tag*/) { return std::array{"red", "green"}; }
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

template <typename Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires { names_of(Enum{}); };

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
std::vector<Enum> all_values() {
  std::vector<Enum> values(names_of(Enum{}).size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <NamedEnum Enum>
std::optional<Enum> from_name(std::string_view name) {
  for (const Enum value : all_values<Enum>()) {
    if (name_of(value) == name) return value;
  }
  return std::nullopt;
}

// Every name, with spaces between them.
template <NamedEnum Enum>
std::string name_list() {
  std::string list;
  for (const Enum value : all_values<Enum>()) list += (list.empty() ? "" : " ") + name_of(value);
  return list;
}

}  // namespace gpulab
