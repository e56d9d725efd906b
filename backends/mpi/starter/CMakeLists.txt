# cmake -B build && cmake --build build, then mpirun build/@LAB@ from this folder.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(@LAB@ CXX)
set(CMAKE_CXX_STANDARD 20)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(@LAB@ ${sources})
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED)
target_link_libraries(@LAB@ PRIVATE MPI::MPI_CXX)
target_compile_options(@LAB@ PRIVATE -fopenmp-simd -march=native -fno-math-errno)
