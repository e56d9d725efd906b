// Prints the processor's name, and how many threads a parallel region really gets.
#include <fstream>
#include <iostream>
#include <string>

int main() {
  std::string name = "CPU";
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) name = line.substr(line.find(':') + 2);
  }
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  std::cout << "cpu\t" << name << ", " << threads << (threads == 1 ? " thread\n" : " threads\n");
}
