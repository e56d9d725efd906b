# Each module's tests lie beside it, and each lab's in its folder. Tags become CTest labels:
# [slow] is left out of the quick suite, and [gpu] shows as skipped without one. A slow test that
# judges measured times is also [alone], since other tests' compilers take no machine lock.
find_package(Catch2 REQUIRED)
include(Catch)

add_library(testing STATIC main.cpp command_fixture.cpp harness.cpp labs.cpp scenarios.cpp
            server_fixture.cpp)
target_link_libraries(testing PUBLIC classroom authoring Catch2::Catch2)
target_compile_options(testing PRIVATE -O0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(testing PUBLIC GPULAB_CATCH_VERSION=${Catch2_VERSION_MAJOR}
  PRIVATE GPULAB_TESTING_DIR="${CMAKE_CURRENT_SOURCE_DIR}" GPULAB_CMAKE="${CMAKE_COMMAND}")

set(skipped "gpulab skips this test.*No test failed")

function(add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE testing)
  target_compile_options(${name} PRIVATE -O0)
  add_dependencies(${name} gpulab)
  catch_discover_tests(${name} TEST_SPEC "~[slow]~[gpu]"
    PROPERTIES TIMEOUT 900 SKIP_REGULAR_EXPRESSION "${skipped}")
endfunction()

function(add_labelled_tests name label)
  catch_discover_tests(${name} TEST_SPEC "[${label}]~[alone]" TEST_LIST ${name}_${label}
    PROPERTIES LABELS ${label} TIMEOUT 7200 SKIP_REGULAR_EXPRESSION "${skipped}")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS ../*/*_test.cpp)
add_tests(gpulab_tests ${sources})
target_link_libraries(gpulab_tests PRIVATE machine server)
add_labelled_tests(gpulab_tests slow)
add_labelled_tests(gpulab_tests gpu)
catch_discover_tests(gpulab_tests TEST_SPEC "[alone]" TEST_LIST gpulab_tests_alone
  PROPERTIES LABELS slow TIMEOUT 7200 RUN_SERIAL ON SKIP_REGULAR_EXPRESSION "${skipped}")

# These take most of the slow suite's time. With a test for each lab, one lab can be run again alone.
set(test_home ${PROJECT_BINARY_DIR}/test-home)  # As in main.cpp.
file(GLOB manifests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assignments/*/assignment.xml)
foreach(manifest ${manifests})
  cmake_path(GET manifest PARENT_PATH folder)
  cmake_path(GET folder FILENAME lab)
  add_test(NAME verify-${lab} COMMAND gpulab verify ${lab})
  set_tests_properties(verify-${lab} PROPERTIES LABELS slow TIMEOUT 3600 RUN_SERIAL ON
    ENVIRONMENT "XDG_CACHE_HOME=${test_home}/cache;XDG_STATE_HOME=${test_home}/state")
endforeach()

file(GLOB lab_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assignments/*/lab_test.cpp)
foreach(lab_test ${lab_tests})
  cmake_path(GET lab_test PARENT_PATH folder)
  cmake_path(GET folder FILENAME lab)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(adapter|main)\\.cpp$")
  add_tests(${lab}_tests ${sources})
  add_labelled_tests(${lab}_tests slow)
  target_include_directories(${lab}_tests PRIVATE ${PROJECT_SOURCE_DIR}/assignments)
endforeach()
