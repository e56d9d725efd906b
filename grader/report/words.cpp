#include "report/words.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <array>
#include <cmath>

#include "support/display.hpp"

namespace gpulab::report {
namespace {

// The build joins the files of report/messages into this one text.
constexpr std::string_view message_files =
#include "report/messages.inc"
    ;

std::map<std::string, std::string> read_templates() {
  std::map<std::string, std::string> templates;
  std::string key;
  for (const std::string& line : lines_of(message_files)) {
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('[') && line.ends_with(']')) {
      key = line.substr(1, line.size() - 2);
      continue;
    }
    std::string& text = templates[key];
    const bool starts_with_tag =
        line.starts_with("{{#") || line.starts_with("{{^") || line.starts_with("{{/");
    text += (text.empty() || starts_with_tag ? "" : " ") + line;
  }
  return templates;
}

std::string plain_number(double value) {
  return value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{:g}", value);
}

void add_number(kainjow::mustache::object& values, const std::string& name, double value) {
  values.emplace(name + ":ms", in_milliseconds(value));
  values.emplace(name + ":percent", fmt::format("{:.0f}%", 100 * value));
  values.emplace(name + ":rounded", fmt::format("{:.3g}", value));
  if (value >= 0 && value < 0x1p63)
    values.emplace(name + ":bytes", in_bytes(static_cast<std::uint64_t>(value)));
  if (value != 1) values.emplace(name + ":s", "s");
}

std::string render(const Message& message) {
  if (message.number) return plain_number(*message.number);
  if (message.key.empty()) return message.text;
  const auto found = message_templates().find(message.key);
  if (found == message_templates().end())
    throw std::logic_error("report/messages has no message called " + message.key);

  kainjow::mustache::object values;
  for (const auto& [name, value] : message.facts) {
    values.emplace(name, render(value));
    if (value.number) add_number(values, name, *value.number);
    if (!value.text.empty()) values.emplace(name + "=" + value.text, kainjow::mustache::data(true));
  }
  kainjow::mustache::mustache form(found->second);
  form.set_custom_escape([](const std::string& text) { return text; });
  return form.render(values);
}

}  // namespace

const std::map<std::string, std::string>& message_templates() {
  static const std::map<std::string, std::string> templates = read_templates();
  return templates;
}

std::string words(const Message& message) { return printable(render(message)); }

std::string in_three_digits(double value) {
  std::size_t thousands = 0;
  for (; value >= 999.5 && thousands < 4; ++thousands) value /= 1000;
  return fmt::format("{:.3g}{}", value, std::array{"", " k", " M", " G", " T"}.at(thousands));
}

std::string in_gigaflops(double flops_per_second) {
  const double value = flops_per_second / 1e9;
  return fmt::format("{:.{}f}", value, value < 100 ? 1 : 0);
}

std::string in_milliseconds(double seconds) {
  const double value = seconds * 1e3;
  return fmt::format("{:.{}f} ms", value, value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0);
}

}  // namespace gpulab::report
