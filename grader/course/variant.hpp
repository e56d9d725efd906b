// A manifest's <parameter>s, which turn a lab into a variant of itself.
//
// The files on disk are always those of the original lab. Each file is changed as it is read, by
// the rules in the lab's variants.xml. So a reference that was published still solves only the
// original.
#pragma once

#include <regex>

#include "course/xml.hpp"

namespace gpulab::course {

class Variant {
 public:
  Variant() = default;
  Variant(const Element& manifest, const fs::path& folder);

  // The files as they are in this variant.
  [[nodiscard]] FileSet apply(FileSet files) const;
  [[nodiscard]] std::string apply(const fs::path& file, std::string content) const;

 private:
  struct Replacement {
    std::vector<std::string> files;  // Shell patterns for a file's name.
    std::regex pattern;
    std::string with;
  };

  void add_rules(const Element& parameter, const std::string& value);

  std::vector<Replacement> replacements_;
  std::vector<std::string> removed_;  // Shell patterns too.
};

}  // namespace gpulab::course
