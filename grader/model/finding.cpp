#include "model/finding.hpp"

#include <fmt/format.h>

#include "support/display.hpp"

namespace gpulab::model {

std::string SourceLine::text() const {
  return fmt::format("{}:{}", replace_all(printable(file), "\n", " "), line);
}

std::string first_place(const Lines& lines) { return lines.empty() ? "" : lines.front().text(); }

}  // namespace gpulab::model
