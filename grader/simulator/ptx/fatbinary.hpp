// Finds the PTX in what nvcc embeds in a program.
#pragma once

#include <string_view>
#include <vector>

namespace gpulab::ptx {

// One text for each source file behind the wrapper that __cudaRegisterFatBinary is given. Where a
// file was compiled for several architectures, the oldest. Compressed PTX is left out.
std::vector<std::string_view> embedded_ptx(const void* wrapper);

}  // namespace gpulab::ptx
