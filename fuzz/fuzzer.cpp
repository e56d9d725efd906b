// libFuzzer's way in: fuzzer CORPUS --target=NAME. With no target, it lists them.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>

#include "support/files.hpp"
#include "targets.hpp"

namespace {

// libFuzzer's function takes no context.
const gpulab::fuzz::Target*& chosen() {
  static const gpulab::fuzz::Target* target = nullptr;
  return target;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's own.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::span<char*> words(*arguments, static_cast<std::size_t>(*count));
  for (const gpulab::fuzz::Target& target : gpulab::fuzz::targets()) {
    if (std::ranges::count(words, "--target=" + target.name) == 0) continue;
    chosen() = &target;
    const gpulab::fs::path corpus = words[1];
    for (std::size_t i = 0; i < target.seeds.size() && is_directory(corpus); ++i) {
      gpulab::write_file(corpus / std::to_string(i), target.seeds[i]);
    }
    return 0;
  }
  for (const gpulab::fuzz::Target& target : gpulab::fuzz::targets())
    std::cout << target.name << '\n';
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  chosen()->accepts({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
