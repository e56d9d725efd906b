// `gpulab view`, and the times and rates in reports, on gpulab's own labs.
#include <nlohmann/json.hpp>

#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace gpulab::cli {

using testing::says;
using testing::StudentFolder;

TEST_CASE("View draws a wrong answer too, and says what is wrong", "[cli]") {
  const StudentFolder folder("kdtree", "mistakes/openmp_relative_link");
  const testing::Shell viewed = folder.run("DISPLAY= WAYLAND_DISPLAY= gpulab view");
  CHECK(viewed.status == 0);
  CHECK_THAT(viewed.output, says("wrong-answer") && says("Wrote kdtree-view.html"));
  CHECK_THAT(read_file(folder.path() / "kdtree-view.html"), says("the distance to it") &&
                                                                says("id=\"array-nodes\"") &&
                                                                !says("src=") && !says("href="));
  CHECK(folder.run("gpulab view --case n=9,colour=red").status == 2);
}

TEST_CASE("View opens the page where there is a display, under any name", "[cli]") {
  const StudentFolder folder("kdtree", "openmp/serial");
  const testing::Shell viewed = folder.run(R"(mkdir bin '<b>$(x)' && cp solution.cpp '<b>$(x)' &&
      printf '#!/bin/sh\ncp "$1" partly && mv partly opened' > bin/xdg-open && chmod +x bin/xdg-open &&
      PATH=$PWD/bin:$PATH DISPLAY=:9 gpulab view '<b>$(x)' &&
      for i in $(seq 300); do test -e opened || sleep 0.1; done && cat opened)");
  CHECK_THAT(viewed.output,
             says("&lt;b&gt;$(x) · OpenMP") && says("Your answer to this test case is right"));
}

TEST_CASE("With no output there is no page, and the reason is given", "[cli]") {
  const TemporaryFolder folder;
  const testing::Shell viewed = testing::shell(
      "gpulab start pi . --backend openmp && gpulab view --html page.html", folder.path());
  CHECK(viewed.status == 1);
  CHECK_THAT(viewed.output, says("not written yet") && says("no output to draw"));
  CHECK_FALSE(fs::exists(folder.path() / "page.html"));
}

TEST_CASE("A checked page has time against size, and rates beside the peak", "[cli][slow]") {
  const StudentFolder folder("trap", "openmp/handout");
  const testing::Shell checked =
      folder.run("gpulab check --only performance --html page.html --json result.json");
  CHECK(checked.status == 0);
  CHECK_THAT(read_file(folder.path() / "page.html"),
             says("Time against size") && says("method=rk2 n=16384") && says("steps a second") &&
                 says("theoretical peak"));
  const auto result = nlohmann::json::parse(read_file(folder.path() / "result.json"));
  CHECK(result["timing"]["work"]["flops"] == 20.0 * 16384 * 16384);
  REQUIRE(result["sizes"].size() == 8);
  CHECK(result["sizes"][4]["work"]["flops"] == 40.0 * 2048 * 2048);
  CHECK(result["sizes"][4]["programs"][0]["name"] == "submission");
}

}  // namespace gpulab::cli
