// What the probes of back ends that run on the CPU share.
#pragma once

#include <algorithm>
#include <fstream>
#include <iostream>
#include <string>

// Prints the probe's line for so many threads or ranks. For their peak in GFLOP/s, each is taken to
// have a core with two vector units.
inline void print_processor(unsigned count, const std::string& unit,
                            const std::string& prefix = "") {
#if defined(__AVX512F__)
  constexpr int lanes = 16;
#elif defined(__AVX__)
  constexpr int lanes = 8;
#else
  constexpr int lanes = 4;
#endif
  std::string name = "CPU";
  double megahertz = 0;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) name = line.substr(line.find(':') + 2);
    if (line.starts_with("cpu MHz")) {
      megahertz = std::max(megahertz, std::stod(line.substr(line.find(':') + 1)));
    }
  }
  std::cout << "cpu\t" << prefix << name << ", " << count << " " << unit << (count == 1 ? "" : "s")
            << "\t-\t" << 2e-3 * 2 * lanes * count * megahertz << '\n';
}
