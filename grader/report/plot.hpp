// Times against a size or a number of cores, as a picture that needs no script.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

struct Curve {
  std::string name;
  std::string x_name;
  std::vector<std::pair<double, double>> points;  // The times are in seconds.
};

// One for each program, whose name follows `prefix`. A row's x is the last number in its label,
// and whatever else the label says starts a curve of its own.
std::vector<Curve> curves_of(const std::vector<SweptSize>& rows, const std::string& prefix = {});

// An <svg> with logarithmic axes, in which every name is escaped. Empty if there is nothing to
// draw.
std::string plot_of_times(const std::vector<Curve>& curves);

// From what size on a program beats one core, as a sentence. Empty if the rows have no such times.
std::string break_even_of(const std::vector<SweptSize>& rows, const std::string& name,
                          bool estimated);

}  // namespace gpulab::report
