# cmake -B build && cmake --build build, then run build/@LAB@ from this folder.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(@LAB@ CXX)
set(CMAKE_CXX_STANDARD 20)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(@LAB@ ${sources})
set(OFFLOAD -foffload=disable CACHE STRING "The Makefile has the flags for a GPU")
target_compile_options(@LAB@ PRIVATE -fopenacc ${OFFLOAD} -march=native -fno-math-errno)
target_link_options(@LAB@ PRIVATE -fopenacc ${OFFLOAD})
