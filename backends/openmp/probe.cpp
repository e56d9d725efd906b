// Prints the processor's name, how many threads a parallel region really gets, and their peak in
// GFLOP/s. For that, each is taken to have a core with two vector units.
#include <fstream>
#include <iostream>
#include <string>

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif

int main() {
  std::string name = "CPU";
  double megahertz = 0;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) name = line.substr(line.find(':') + 2);
    if (line.starts_with("cpu MHz")) {
      megahertz = std::max(megahertz, std::stod(line.substr(line.find(':') + 1)));
    }
  }
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  std::cout << "cpu\t" << name << ", " << threads << (threads == 1 ? " thread" : " threads")
            << "\t-\t" << 2e-3 * 2 * lanes * threads * megahertz << '\n';
}
