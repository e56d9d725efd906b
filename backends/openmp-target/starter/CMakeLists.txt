# cmake -B build && cmake --build build, then run build/@PROGRAM@ from this folder.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(@PROGRAM@ @LANGUAGE@)
set(CMAKE_CXX_STANDARD 20)

@FIND_SOURCES_IN_CMAKE@

set_source_files_properties(${sources} PROPERTIES LANGUAGE @LANGUAGE@)
add_executable(@PROGRAM@ ${sources})

# With GCC's offloading compiler, the program uses an NVIDIA GPU if there is one. Else it uses the host.
execute_process(COMMAND ${CMAKE_@LANGUAGE@_COMPILER} -print-file-name=accel/nvptx-none/mkoffload
                OUTPUT_VARIABLE offloader OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE "${offloader}")
  set(flags -foffload=nvptx-none -foffload-options=-lm -foffload-options=nvptx-none=-misa=sm_75
            -foffload-options=nvptx-none=-Wa,--no-verify -no-pie -fcf-protection=none -fno-stack-protector)
else()
  set(flags -foffload=disable)
endif()
set(OFFLOAD "${flags}" CACHE STRING "Where offloaded regions run")
target_compile_options(@PROGRAM@ PRIVATE -fopenmp ${OFFLOAD} -march=native -fno-math-errno)
target_link_options(@PROGRAM@ PRIVATE -fopenmp ${OFFLOAD})
@LINK_IN_CMAKE@