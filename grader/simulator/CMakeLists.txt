# The simulator is preloaded in front of the CUDA runtime. It needs no CUDA to build.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(simulator MODULE ${sources})
target_link_libraries(simulator PRIVATE callstack)

# Its speed comes from loops over 32 lanes that the compiler vectorises. Each operation must round
# once, as PTX says, so the compiler may not fuse them.
target_compile_options(simulator PRIVATE -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math)

include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"x86-64-v3\"); }" HOST_HAS_AVX2)
option(GPULAB_AVX2 "Build a simulator that needs AVX2, and is several times faster" ${HOST_HAS_AVX2})
if(GPULAB_AVX2)
  target_compile_options(simulator PRIVATE -march=x86-64-v3)
endif()
