// How a whole program is built: by its own Makefile, through driver/make.sh.
#pragma once

#include "execution/program.hpp"

namespace gpulab::execution {

// A build's exit status if its Makefile bypassed the course's compiler.
constexpr int foreign_build_status = 77;

// With no Makefile at the top of `sources`, they are all compiled together.
Compilation whole_compilation(const Toolchain& toolchain, BuildType build_type,
                              const FileSet& sources, const std::string& name,
                              const std::string& link_flags);

}  // namespace gpulab::execution
