#include "course/variant.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/text.hpp"

namespace gpulab::course {
namespace {

bool is_named_like(const fs::path& file, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [name = file.filename()](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

// `chosen` is the manifest's <parameter>, and `defined` the one in variants.xml.
std::string value_of(const Element& chosen, const Element& defined) {
  if (defined.has("choices")) {
    const std::string choices = defined.text("choices");
    return split(choices).at(chosen.choice("value", choices));
  }
  constexpr Range any_whole{-1e15, 1e15};
  const double value =
      chosen.number("value", {defined.number("from", any_whole), defined.number("to", any_whole)});
  if (value != std::floor(value))
    chosen.reject("value has a fraction", "write a whole number", "value");
  return fmt::format("{:.0f}", value);
}

}  // namespace

Variant::Variant(const Element& manifest, const fs::path& folder) {
  const std::vector<Element> parameters = manifest.all("parameter");
  if (parameters.empty()) return;
  const std::vector<Element> definitions =
      Element::load(parameters[0].existing(folder, "variants.xml"), "variants")
          .allow("", "parameter")
          .all("parameter");
  std::string names;
  for (const Element& defined : definitions)
    names +=
        defined.allow("name original choices from to", "replace remove").identifier("name") + " ";

  std::set<std::size_t> seen;
  for (const Element& chosen : parameters) {
    const std::size_t index = chosen.allow("name value").choice("name", names);
    if (!seen.insert(index).second)
      chosen.reject(chosen.text("name") + " is given twice", "remove one of the two");
    const std::string value = value_of(chosen, definitions[index]);
    if (value != definitions[index].text("original")) add_rules(definitions[index], value);
  }
}

void Variant::add_rules(const Element& parameter, const std::string& value) {
  for (const Element& remove : parameter.all("remove"))
    std::ranges::copy(split(remove.allow("files").text("files")), std::back_inserter(removed_));
  for (const Element& replace : parameter.all("replace")) {
    replace.allow("files pattern with");
    try {
      replacements_.push_back({split(replace.text("files", "*.c *.cl *.cpp *.cu *.cuh *.h *.hpp")),
                               std::regex(replace.text("pattern")),
                               with_values(replace.text("with"), {{"VALUE", value}})});
    } catch (const std::regex_error&) {
      replace.reject("pattern is not a regular expression",
                     "put a backslash before each bracket that stands for itself", "pattern");
    }
  }
}

std::string Variant::apply(const fs::path& file, std::string content) const {
  for (const Replacement& one : replacements_) {
    if (is_named_like(file, one.files))
      content = std::regex_replace(content, one.pattern, one.with);
  }
  return content;
}

FileSet Variant::apply(FileSet files) const {
  std::erase_if(files, [&](const auto& file) { return is_named_like(file.first, removed_); });
  for (auto& [name, content] : files) content = apply(name, std::move(content));
  return files;
}

}  // namespace gpulab::course
