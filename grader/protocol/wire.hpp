// Turns messages into bytes and back. Both ends run on one machine, so numbers keep its byte order.
//
// This is compiled into the student's program too, so it uses only the standard library. A struct
// takes part by listing its members in `static auto fields(auto& self)`. Decoding trusts nothing:
// no length can make it read past the end or allocate much more than it was given.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace gpulab::protocol {
namespace detail {

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
void write(std::string& bytes, const T& value) {
  if constexpr (Scalar<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    write<std::uint64_t>(bytes, value.size());
    bytes += value;
  } else if constexpr (requires { value.second; }) {
    write(bytes, value.first);
    write(bytes, value.second);
  } else if constexpr (requires { value.begin(); }) {
    write<std::uint64_t>(bytes, value.size());
    for (const auto& item : value) write(bytes, item);
  } else {
    std::apply([&](const auto&... field) { (write(bytes, field), ...); }, T::fields(value));
  }
}

template <typename T>
bool read(std::string_view& bytes, T& value);

template <typename T>
bool read_items(std::string_view& bytes, T& items) {
  std::uint64_t count = 0;
  if (!read(bytes, count) || count > bytes.size()) return false;
  if constexpr (std::is_same_v<T, std::string>) {
    items = bytes.substr(0, count);
    bytes.remove_prefix(count);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (; count > 0; --count) {
      typename T::key_type key;
      if (!read(bytes, key) || !read(bytes, items[key])) return false;
    }
  } else {
    for (; count > 0; --count) {
      if (!read(bytes, items.emplace_back())) return false;
    }
  }
  return true;
}

template <typename T>
bool read(std::string_view& bytes, T& value) {
  if constexpr (Scalar<T>) {
    if (bytes.size() < sizeof value) return false;
    if constexpr (std::is_same_v<T, bool>) {
      value = bytes.front() != 0;
    } else {
      bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    }
    bytes.remove_prefix(sizeof value);
    return true;
  } else if constexpr (requires { value.begin(); }) {
    return read_items(bytes, value);
  } else {
    return std::apply([&](auto&... field) { return (read(bytes, field) && ...); },
                      T::fields(value));
  }
}

}  // namespace detail

template <typename T>
std::string encode(const T& value) {
  std::string bytes;
  detail::write(bytes, value);
  return bytes;
}

// Takes one value off the front of `bytes`; nothing if they do not start with a whole one.
template <typename T>
std::optional<T> take(std::string_view& bytes) {
  T value{};
  if (!detail::read(bytes, value)) return std::nullopt;
  return value;
}

// Nothing unless `bytes` are exactly one value.
template <typename T>
std::optional<T> decode(std::string_view bytes) {
  auto value = take<T>(bytes);
  return bytes.empty() ? std::move(value) : std::nullopt;
}

}  // namespace gpulab::protocol
