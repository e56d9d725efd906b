// Which cores a thread may use. The threads and processes that it starts inherit them.
#pragma once

#include <cstddef>
#include <vector>

namespace gpulab {

using Cores = std::vector<std::size_t>;

Cores allowed_cores();
unsigned available_cores();  // How many they are.

// The first `count` of them, or all if there are fewer.
Cores first_allowed_cores(std::size_t count);

void keep_to(const Cores& cores);

// Keeps to one of `shares` equal parts of the allowed cores.
void keep_to_share_of_cores(std::size_t share, std::size_t shares);

}  // namespace gpulab
