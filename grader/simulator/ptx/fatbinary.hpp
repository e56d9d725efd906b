// Finds the PTX in what nvcc embeds in a program.
#pragma once

#include <string_view>
#include <vector>

namespace gpulab::ptx {

// The PTX for the oldest architecture, or an empty text. Compressed PTX is ignored. Throws
// Unsupported.
std::string_view oldest_ptx(std::string_view fatbinary);

// The PTX of each source file. `wrapper` is the argument of __cudaRegisterFatBinary.
std::vector<std::string_view> embedded_ptx(const void* wrapper);

}  // namespace gpulab::ptx
