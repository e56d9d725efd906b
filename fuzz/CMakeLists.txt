# The simulator's own copy of its parser can have no sanitizer, so there is another here.
file(GLOB ptx_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/grader/simulator/ptx/*.cpp)
add_library(ptx_to_fuzz STATIC ${ptx_sources})
set_target_properties(ptx_to_fuzz PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(ptx_to_fuzz PUBLIC protocol)

add_library(fuzz_targets STATIC targets.cpp)
target_link_libraries(fuzz_targets PUBLIC ptx_to_fuzz server)
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/assignments)
foreach(name ptx_to_fuzz fuzz_targets)
  target_compile_options(${name} PRIVATE -O1)
endforeach()

add_tests(property_tests properties_test.cpp)
target_link_libraries(property_tests PRIVATE fuzz_targets)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
