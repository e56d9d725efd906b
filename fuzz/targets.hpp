// Each of gpulab's own parsers, as a function that must hold for any bytes at all.
//
// The seeded tests and libFuzzer both call these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpulab::fuzz {

struct Target {
  std::string name;
  // False if the parser refuses the bytes in its stated way. Anything that is thrown is a bug.
  bool (*accepts)(std::string_view bytes);
  std::vector<std::string> seeds;  // It accepts them.
};

const std::vector<Target>& targets();

// As nvcc lays one out, with one entry.
std::string fatbinary_of(const std::string& ptx);

}  // namespace gpulab::fuzz
