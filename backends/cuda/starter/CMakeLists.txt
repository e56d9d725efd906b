# cmake -B build && cmake --build build, then run build/@PROGRAM@ from this folder.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_CUDA_ARCHITECTURES @ARCHITECTURE@ CACHE STRING "")
project(@PROGRAM@ C CXX CUDA)
set(CMAKE_CXX_STANDARD 20)

@FIND_SOURCES_IN_CMAKE@

add_executable(@PROGRAM@ ${sources})
target_include_directories(@PROGRAM@ PRIVATE . ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
set_target_properties(@PROGRAM@ PROPERTIES CUDA_STANDARD 20 CUDA_SEPARABLE_COMPILATION ON)
@LINK_IN_CMAKE@