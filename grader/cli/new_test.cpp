#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using testing::CommandFixture;
using testing::says;

constexpr const char* new_manifest = "mine/assignments/near/assignment.xml";

}  // namespace

TEST_CASE("A new lab passes verify at once, and its templates run", "[cli][new][slow]") {
  const CommandFixture fixture;
  fixture.must("gpulab new near-2 --course 'my course'");
  CHECK_THAT(fixture.must("gpulab verify --course 'my course'"),
             says("shortcuts") && says("openmp margin") && says("mistakes/openmp_forgets_root"));
  CHECK_THAT(fixture.must("gpulab start near-2 --backend openmp --course 'my course' && cp 'my "
                          "course'/reference/near-2/openmp/naive/* near-2 && make -C near-2 run"),
             says("distances: 0."));
  if (testing::skips_without("nvcc")) return;
  CHECK_THAT(fixture.must("gpulab start near-2 cu --backend cuda --course 'my course' && cp 'my "
                          "course'/reference/near-2/cuda/naive/* cu && make -C cu run"),
             says("distances: 0."));
}

// An ```sh block must succeed, and print what is in a ```text block after it.
TEST_CASE("The tutorial does what it says", "[cli][new][slow]") {
  const fs::path page = fs::canonical(testing::course_folder() / "../../../docs/authoring.md");
  std::string script;
  std::string fence;
  std::size_t expected = 0;
  for (const std::string& line : lines_of(read_file(page))) {
    if (line.starts_with("```")) {
      if (line == "```sh") script += "{\n";
      if (fence == "```sh") script += "} >$LOG 2>&1\n[ $? = 0 ]\n";
      fence = line;
    } else if (fence == "```sh") {
      script += line + "\n";
    } else if (fence == "```text") {
      script += fmt::format("grep -F {} $LOG\n", shell_quote(line));
      ++expected;
    }
  }
  REQUIRE(expected > 4);
  const CommandFixture fixture;
  fixture.write("tutorial", "set -e\nLOG=$PWD/log\ntrap 'cat $LOG' EXIT\n" + script);
  const testing::Shell followed = fixture.run("bash tutorial || { cat log; false; }");
  INFO(followed.output);
  CHECK(followed.status == 0);
}

TEST_CASE("new renames a copy's header, and writes over nothing", "[cli][new]") {
  const CommandFixture fixture;
  fixture.must("gpulab new near --course mine && gpulab new tree --from kdtree --course mine");
  CHECK_THAT(fixture.must("gpulab list --course mine"), says("near") && says("tree"));
  CHECK(fixture.run("grep -r 'kdtree.hpp\\|nearest.hpp\\|[.]/kdtree' mine").status == 1);
  CHECK(fs::exists(fixture.path() / "mine/assignments/lab_files.hpp"));

  fixture.write("mine/assignments/near/README.md", "Ours");
  fixture.must("gpulab new next --from near --course mine");
  CHECK(fixture.read("mine/assignments/next/README.md") == "Ours");

  const std::string before = fixture.must("find mine | sort");
  for (const auto& [arguments, cause] : std::map<std::string, std::string>{
           {"near --course mine", "already exists"},
           {"../up --course mine", "cannot be called"},
           {"run --course mine", "cannot be called"},
           {"device --from pi --course mine", "device.hpp already"},
           {"other --from none --course mine", "no assignment called"},
           {"other", "--course DIR"}}) {
    const testing::Shell refused = fixture.run("gpulab new " + arguments);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.output, says(cause));
  }
  CHECK(fixture.must("find mine | sort") == before);
}

TEST_CASE("A mistake in <function> names its line and the fix", "[cli][new]") {
  const auto [from, to, message] = GENERATE(table<const char*, const char*, const char*>({
      {"2*n", "2n", ":9: count cannot be \"2n\""},
      {"2*n", "2*(n", "and m, n"},
      {"2*n", "2*k", "count cannot be"},
      {"2*n", "n+", "count cannot be"},
      {"2*n", "010", "count cannot be"},
      {R"(name="m")", R"(name="m;")", "write it as in the header"},
      {R"(name="sites")", R"(name="points")", "already an argument"},
      {R"( compare="close")", "", "<output> has no compare"},
      {R"( relative="1e-5")", "", "<output> has no absolute"},
      {R"("close")", R"("ulp")", "no attribute called relative"},
      {"serial.cpp", "../assignment.xsd", "must name source in"},
      {"<code ", R"(<code plugin="serial.cpp" )", "takes the place of"},
  }));
  const CommandFixture fixture;
  fixture.must("gpulab new near --course mine");
  fixture.edit(new_manifest, from, to);
  CHECK_THAT(fixture.run("gpulab start near --backend openmp --course mine").output, says(message));
}

TEST_CASE("verify rejects a weak lab", "[cli][new][slow]") {
  const auto [from, to, message] = GENERATE(table<const char*, const char*, const char*>({
      {R"(relative="1e-5")", R"(relative="1")", "zeros would pass n=256,m=256"},
      {R"(relative="1e-5")", R"(relative="1e-7")", "needs over half the tolerance"},
      {R"(name="n" type="uint32")", R"(name="n" type="size")",
       "must declare: int nearest_site(const float* points, std::size_t n,"},
  }));
  const CommandFixture fixture;
  fixture.must("gpulab new near --course mine && rm -r mine/reference/near/mistakes");
  fixture.edit(new_manifest, from, to);
  fixture.edit(new_manifest, R"(<performance marks="20")", R"(<performance marks="0")");
  const testing::Shell verified = fixture.run("gpulab verify --course mine --backend openmp");
  CHECK(verified.status != 0);
  CHECK_THAT(verified.output, says(message));
}

TEST_CASE("verify rejects a lab whose input is its answer", "[cli][new][slow]") {
  const CommandFixture fixture;
  fixture.must(
      "gpulab new near --course mine && rm -r mine/reference/near/mistakes && sed -i "
      "'s/distances.i. = .*/distances[i] = points[i];/' mine/assignments/near/serial.cpp");
  fixture.edit(new_manifest, R"(<performance marks="20")", R"(<performance marks="0")");
  CHECK_THAT(fixture.run("gpulab verify --course mine --backend openmp").output,
             says("a copy of `points` would pass n=256,m=256"));
}

}  // namespace gpulab::cli
