// A result in the format of an autograder host.
//
// A result with no score never becomes a number, and nothing in an answer names a hidden case.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

enum class Host : std::uint8_t { gradescope, autolab, prairielearn };
constexpr auto names_of(Host /*tag*/) {
  return std::array{"gradescope", "autolab", "prairielearn"};
}

struct HostOptions {
  Host host = Host::gradescope;
  bool provisional = false;      // Else the firm score and the firm maximum count.
  std::optional<double> points;  // What the autograder's question in Gradescope is out of.
};

std::optional<double> points_in_metadata(const fs::path& file);

std::string answer_for_host(const Result& result, const HostOptions& options);

}  // namespace gpulab::report
