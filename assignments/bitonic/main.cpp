// Sorts a text file of integers, one a line, with your bitonic_sort:
//
//   ./bitonic [INPUT [OUTPUT [STEPS]]]
//
// With no OUTPUT, or "-", it prints the keys. The grader does not use this file.
#include <chrono>

#include "bitonic.hpp"
#include "key_files.hpp"

namespace {

int run(const std::vector<std::string>& arguments) {
  const auto steps = arguments.size() > 2 ? lab::to_integer(arguments[2]) : -1;
  if (!steps || arguments.size() > 3) {
    throw std::runtime_error("usage: bitonic [INPUT [OUTPUT [STEPS]]]");
  }
  const lab::Keys input = lab::read_keys(arguments.empty() ? "data/eight.txt" : arguments[0]);
  if (*steps >= 0 && input.size() != lab::padded_size(input.size())) {
    throw std::runtime_error("STEPS needs a number of keys that is a power of two");
  }

  if (setup() != 0) throw std::runtime_error("setup() failed");
  lab::Keys output(input.size());
  const auto start = std::chrono::steady_clock::now();
  const int status = bitonic_sort(input.data(), output.data(), input.size(), *steps);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  teardown();
  if (status != 0) throw std::runtime_error("bitonic_sort() failed");

  lab::write_keys(output, arguments.size() > 1 ? arguments[1] : "-");
  std::cerr << input.size() << " keys in " << taken.count() << " ms\n";
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  return run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
