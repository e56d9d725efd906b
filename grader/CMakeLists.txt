# One library per module. Each links only to those above it; docs/architecture.md says what they do.

add_library(protocol INTERFACE)
target_include_directories(protocol INTERFACE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(protocol INTERFACE GPULAB_VERSION="${PROJECT_VERSION}")

function(sources_of folder result)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(add_module name)
  sources_of(${name} sources)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_module(support protocol fmt::fmt nlohmann_json::nlohmann_json PkgConfig::sodium
           PkgConfig::archive PkgConfig::icu Threads::Threads)
add_module(course support PkgConfig::tinyxml2)
add_module(sandbox support)
add_module(submission course)
add_module(model submission sandbox)
add_module(scoring model)
add_module(report model)
add_module(execution model PkgConfig::netpbm ${CMAKE_DL_LIBS})
# libnetpbm's header defines short global names, such as `tuple`.
set_source_files_properties(execution/image.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_module(stages execution scoring report)
add_module(jobs stages)
add_module(authoring jobs)
add_module(classroom jobs date::date-tz ${CSV_LIBRARY})
add_module(server classroom authoring SQLiteCpp PkgConfig::microhttpd PkgConfig::md4c)
target_compile_definitions(server PRIVATE GPULAB_JAVASCRIPT_DIR="${GPULAB_JAVASCRIPT_DIR}")
target_include_directories(report SYSTEM PUBLIC ${MUSTACHE_INCLUDE_DIR})

# Joins the files into one string literal, which C++ can #include as NAME.inc.
function(embed name)
  set(text "")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
endfunction()

foreach(name report/page.html report/view.html report/view.js report/style.css
             authoring/bench.html classroom/class.html classroom/similar.html)
  embed(${name} ${name})
endforeach()
file(GLOB messages CONFIGURE_DEPENDS report/messages/*.txt)
embed(report/messages ${messages})
embed(docs/speed.md ../docs/speed.md)

sources_of(cli sources)
add_executable(gpulab ${sources})
target_link_libraries(gpulab PRIVATE classroom authoring cxxopts::cxxopts)

add_executable(server_program server/program/main.cpp)
target_link_libraries(server_program PRIVATE server)
set_target_properties(server_program PROPERTIES OUTPUT_NAME server)

# These are slow to optimise, and no time is spent in them.
foreach(name course model scoring report stages jobs authoring classroom server server_program gpulab)
  target_compile_options(${name} PRIVATE -O1)
endforeach()

# The rest is copied into every sandbox, where only the system's C and C++ libraries are certain.
sources_of(supervisor sources)
add_executable(supervisor ${sources})
target_link_libraries(supervisor PRIVATE support)
target_link_options(supervisor PRIVATE LINKER:--as-needed)

add_module(callstack protocol ${CMAKE_DL_LIBS})
set_target_properties(callstack PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_subdirectory(simulator)

sources_of(interposer sources)
find_path(OPENCL_INCLUDE_DIR CL/cl.h)
if(NOT OPENCL_INCLUDE_DIR)
  message(STATUS "No OpenCL headers: this build cannot grade OpenCL")
  list(FILTER sources EXCLUDE REGEX "/opencl_[a-z]+\\.cpp$")
endif()
add_library(interposer MODULE ${sources})
target_link_libraries(interposer PRIVATE callstack)
if(OPENCL_INCLUDE_DIR)
  target_include_directories(interposer SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
endif()
# Not find_package(CUDAToolkit): that of CMake 3.25 stops with an error on a toolkit as new as 13.
find_program(NVCC_PROGRAM nvcc PATHS /usr/local/cuda/bin /opt/cuda/bin)
if(NVCC_PROGRAM)
  # It may be a link or a script, so it is asked where it lives.
  execute_process(COMMAND ${NVCC_PROGRAM} --dryrun -E -x cu /dev/null OUTPUT_QUIET ERROR_VARIABLE steps)
  if(steps MATCHES "_HERE_=([^\n]+)")
    cmake_path(GET CMAKE_MATCH_1 PARENT_PATH toolkit)
    find_path(CUDA_INCLUDE_DIR cuda.h HINTS ${toolkit}/include)
    find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${toolkit}/include ${toolkit}/extras/CUPTI/include)
  endif()
endif()
if(CUPTI_INCLUDE_DIR AND CUDA_INCLUDE_DIR)
  target_compile_definitions(interposer PRIVATE GPULAB_HAS_CUPTI)
  # After the system's, so that the toolkit's own OpenCL headers hide nothing.
  foreach(folder ${CUPTI_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
    target_compile_options(interposer PRIVATE "SHELL:-idirafter \"${folder}\"")
  endforeach()
else()
  message(STATUS "No CUPTI: reports will not split CUDA times into kernels and copies")
endif()
sources_of(omp_schedule sources)
add_library(omp_schedule MODULE ${sources})
target_link_libraries(omp_schedule PRIVATE protocol ${CMAKE_DL_LIBS})
set(preloaded interposer simulator omp_schedule)
# Their copies of inline library code must be their own, or would count as the student's frames.
set_target_properties(${preloaded} callstack PROPERTIES
  CXX_VISIBILITY_PRESET hidden LINK_OPTIONS LINKER:-Bsymbolic GPULAB_PRELOADED ON)
set_target_properties(${preloaded} PROPERTIES PREFIX "")
set_target_properties(interposer PROPERTIES UNITY_BUILD OFF)

set_target_properties(supervisor server_program ${preloaded} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpulab
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpulab)
add_dependencies(gpulab supervisor server_program ${preloaded})
install(TARGETS gpulab DESTINATION bin)
add_custom_command(TARGET gpulab POST_BUILD COMMAND gpulab --man-page > gpulab.1
                   COMMAND gpulab --bash-completion > gpulab.bash)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpulab.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpulab.bash RENAME gpulab
        DESTINATION share/bash-completion/completions)
install(TARGETS supervisor server_program ${preloaded} DESTINATION lib/gpulab)
