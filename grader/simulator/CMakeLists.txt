# The simulator is preloaded in front of the CUDA runtime. It needs no CUDA to build. `machine` is
# the part that knows nothing of the runtime, so tests can run PTX text on it.
file(GLOB sources CONFIGURE_DEPENDS ptx/*.cpp translate/*.cpp machine/*.cpp checkers/*.cpp)
add_library(machine STATIC ${sources})
target_link_libraries(machine PUBLIC protocol)
set_target_properties(machine PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF GPULAB_PRELOADED ON)

file(GLOB sources CONFIGURE_DEPENDS cudart/*.cpp libraries/*.cpp)
add_library(simulator MODULE ${sources})
target_link_libraries(simulator PRIVATE machine callstack Eigen3::Eigen)
target_compile_definitions(simulator PRIVATE EIGEN_MPL2_ONLY EIGEN_NO_DEBUG)
# The first is slow to compile and seldom changes. The second defines names of the C library.
set_source_files_properties(libraries/arithmetic.cpp cudart/host_io.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"x86-64-v3\"); }" HOST_HAS_AVX2)
option(GPULAB_AVX2 "Build a simulator that needs AVX2, and is several times faster" ${HOST_HAS_AVX2})

# Its speed comes from loops over 32 lanes that the compiler vectorises. Each operation must round
# once, as PTX says, so the compiler may not fuse them.
foreach(name machine simulator)
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
    $<$<BOOL:${GPULAB_AVX2}>:-march=x86-64-v3>)
endforeach()
# Vectors are passed only to inline functions, so it does not matter that AVX changes how.
target_compile_options(machine PRIVATE -O3 PUBLIC -Wno-psabi)
