// Reads the course's XML strictly: a misspelt name is an error, never a silent default.
// Every error is a UsageError that names the file, the line and the fix.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/enum_names.hpp"
#include "support/files.hpp"

namespace tinyxml2 {
class XMLElement;  // NOLINT(cppcoreguidelines-virtual-class-destructor): not ours.
}  // namespace tinyxml2

namespace gpulab::course {

// A list of names with spaces between them.
using Names = std::string_view;

struct Range {
  double least;
  double most;
};

class Element {
 public:
  // The root of a file, which must be called `name`.
  static Element load(const fs::path& path, const std::string& name);

  // Rejects any other attribute or child, and text unless `children` is "#text".
  // NOLINTNEXTLINE(modernize-use-nodiscard): the result is only for chaining.
  const Element& allow(Names attributes, Names children = {}) const;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::vector<Element> all(const char* name) const;  // With null, every child.
  [[nodiscard]] std::optional<Element> at_most_one(const char* name) const;
  [[nodiscard]] Element one(const char* name) const;

  // Below, an attribute is required unless a default, `otherwise`, is given.
  [[nodiscard]] bool has(const char* name) const;
  [[nodiscard]] std::string text(const char* name, std::optional<std::string> otherwise = {}) const;
  [[nodiscard]] std::string identifier(const char* name) const;
  [[nodiscard]] double number(const char* name, Range range,
                              std::optional<double> otherwise = {}) const;
  [[nodiscard]] bool flag(const char* name) const;
  // The value's place among `choices`.
  [[nodiscard]] std::size_t choice(const char* name, Names choices,
                                   std::optional<std::string> otherwise = {}) const;
  template <NamedEnum Enum>
  [[nodiscard]] Enum one_of(const char* name, std::optional<std::string> otherwise = {}) const {
    return static_cast<Enum>(choice(name, name_list<Enum>(), std::move(otherwise)));
  }
  [[nodiscard]] std::size_t choice_of(const std::string& word, const char* name,
                                      Names choices) const;
  // A file or folder that exists, named from `folder`.
  [[nodiscard]] fs::path existing(const fs::path& folder, const std::string& relative) const;

  // The text inside, with its white space folded.
  [[nodiscard]] std::string content() const;

  // The element's content in a form that does not depend on layout or comments. Attributes and
  // elements with the names in `left_out` are dropped.
  [[nodiscard]] std::string canonical_text(Names left_out) const;

  [[nodiscard]] std::string origin() const;  // "file:line"
  [[noreturn]] void reject(const std::string& problem, const std::string& fix,
                           const char* attribute = nullptr) const;

 private:
  struct File;
  Element(std::shared_ptr<const File> file, const tinyxml2::XMLElement* element)
      : file_(std::move(file)), element_(element) {}

  std::shared_ptr<const File> file_;
  const tinyxml2::XMLElement* element_;
};

}  // namespace gpulab::course
