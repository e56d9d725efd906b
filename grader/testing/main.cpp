// Runs the tests with a cache and a secret of their own, inside the build folder.
#if GPULAB_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <iostream>

#include "testing/harness.hpp"

int main(int argc, char** argv) try {
  const auto home = gpulab::testing::build_folder() / "test-home";
  ::setenv("XDG_CACHE_HOME", (home / "cache").c_str(), 1);
  ::setenv("XDG_STATE_HOME", (home / "state").c_str(), 1);
  const int status = Catch::Session().run(argc, argv);
  // CTest calls a test skipped only if this follows, so that a late skip cannot hide a failure.
  if (status == 0) std::cerr << "No test failed.\n";
  return status;
} catch (const std::exception&) {
  return 1;
}
