// The findings for code that does not compile.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// It quotes at most `most_lines` lines of the compiler's log.
Finding describe_compile_error(const execution::Build& failed, const FileSet& sources,
                               const std::vector<course::Hint>& hints, std::size_t most_lines);

// For device code that the program compiles while it runs.
Finding describe_kernel_compile_error(const StageContext& context, const protocol::Event& log);

}  // namespace gpulab::stages
