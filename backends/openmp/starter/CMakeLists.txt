# cmake -B build && cmake --build build, then run build/@LAB@ from this folder.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(@LAB@ CXX)
set(CMAKE_CXX_STANDARD 20)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(@LAB@ ${sources})
find_package(OpenMP REQUIRED)
target_link_libraries(@LAB@ PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(@LAB@ PRIVATE -march=native -fno-math-errno)
