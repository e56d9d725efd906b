cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(gpulab VERSION 0.1.0 LANGUAGES CXX)

option(GPULAB_TESTS "Build the tests" ON)
option(GPULAB_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GPULAB_WARNINGS_AS_ERRORS})
# Most of a file's compile time goes on the libraries' templates, so several are compiled as one.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
# Designated initialisers leave out defaulted members on purpose, and g++ 12 sees overlaps in
# std::string's own code that are not there.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(cxxopts 3.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(tinyxml2 REQUIRED IMPORTED_TARGET tinyxml2)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
find_package(date 3 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

# The build folder is laid out like an installation, so gpulab finds its files in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(share ${PROJECT_BINARY_DIR}/share/gpulab)
file(MAKE_DIRECTORY ${share}/sdk)
foreach(folder assignments backends datasets hosts reference scaffold templates)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${share}/${folder} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/gpulab PATTERN "*_test.cpp" EXCLUDE)
endforeach()
foreach(folder driver plugin protocol)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/grader/${folder} ${share}/sdk/${folder} SYMBOLIC)
  install(DIRECTORY grader/${folder} DESTINATION share/gpulab/sdk PATTERN "*_test.cpp" EXCLUDE)
endforeach()

add_subdirectory(grader)
if(GPULAB_TESTS)
  enable_testing()
  add_subdirectory(grader/testing)
endif()
