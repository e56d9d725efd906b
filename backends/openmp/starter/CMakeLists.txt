# cmake -B build && cmake --build build, then run build/@PROGRAM@ from this folder.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(@PROGRAM@ @LANGUAGE@)
set(CMAKE_CXX_STANDARD 20)

@FIND_SOURCES_IN_CMAKE@

set_source_files_properties(${sources} PROPERTIES LANGUAGE @LANGUAGE@)
add_executable(@PROGRAM@ ${sources})
find_package(OpenMP REQUIRED)
target_link_libraries(@PROGRAM@ PRIVATE OpenMP::OpenMP_@LANGUAGE@)
target_compile_options(@PROGRAM@ PRIVATE -march=native -fno-math-errno)
@LINK_IN_CMAKE@