// How a whole program is built: by its own Makefile or CMakeLists.txt, through driver/make.sh.
#pragma once

#include "execution/program.hpp"

namespace gpulab::execution {

// A build's exit status if its Makefile bypassed the course's compiler.
constexpr int foreign_build_status = 77;

// Builds with `build_file`, which is a Makefile or a CMakeLists.txt among `sources`. `name` chooses
// among the programs that it links, and may be empty if there is only one.
Compilation project_compilation(const Toolchain& toolchain, BuildType build_type,
                                const FileSet& sources, const std::string& build_file,
                                const std::string& name, const std::string& more_flags,
                                const std::string& link_flags);

// With no Makefile at the top of `sources`, they are all compiled together.
Compilation whole_compilation(const Toolchain& toolchain, BuildType build_type,
                              const FileSet& sources, const std::string& name,
                              const std::string& more_flags, const std::string& link_flags);

}  // namespace gpulab::execution
