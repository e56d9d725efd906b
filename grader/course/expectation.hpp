// What a known-wrong solution says will happen to it: its expect.xml. See docs/formats.md.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "course/backend.hpp"

namespace gpulab::course {

struct Expectation {
  struct Finding {
    std::string code;
    std::string at;         // Text on the line that the finding must name; empty for anywhere.
    std::string says;       // Text in its message.
    bool optional = false;  // It shows on some devices only.
  };

  fs::path folder;
  std::string backend;
  std::string status;
  std::vector<Finding> findings;        // These codes, and no others.
  std::map<std::string, Range> scores;  // By section, or "total".
  bool timed = true;  // If not, the performance stage is left out, and so is its part of the total.
  std::optional<DeviceKind> only_on;
};

Expectation load_expectation(const fs::path& folder);

}  // namespace gpulab::course
