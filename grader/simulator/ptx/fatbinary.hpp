// Finds the PTX in what nvcc embeds in a program.
#pragma once

#include <string_view>
#include <vector>

namespace gpulab::ptx {

// That of the oldest architecture, or none. Compressed PTX is left out. Throws Unsupported.
std::string_view oldest_ptx(std::string_view fatbinary);

// One text for each source file behind the wrapper that __cudaRegisterFatBinary is given.
std::vector<std::string_view> embedded_ptx(const void* wrapper);

}  // namespace gpulab::ptx
