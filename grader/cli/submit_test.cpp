// Handing in, and collecting from a drop box.
#include <fmt/format.h>
#include <unistd.h>

#include "support/hash.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {

using namespace testing;

TEST_CASE("submit packs the same work into the same bytes, though it fails", "[cli][submit]") {
  const CommandFixture fixture;
  fixture.write("work/solution.cpp", solution("oops"));
  fixture.write("work/report.pdf", "%PDF");
  fixture.write("work/lab", "a program");
  fixture.write("work/.git/config", "");

  const std::string said = fixture.must("gpulab submit work --course course --out a.tar.gz");
  CHECK_THAT(said, says("Packed 2 files") && says("report.pdf") && says("build-failed") &&
                       says(digest(fixture.read("a.tar.gz"))) && says("Nothing has been sent"));
  CHECK(fixture.must("tar tf a.tar.gz") == "report.pdf\nsolution.cpp\n");

  fixture.must("cp -r work copy && chmod 600 copy/* && touch -d 2001-01-01 copy/* && sleep 1");
  fixture.must("TZ=Asia/Tokyo gpulab submit copy --course course --out b.tar.gz");
  CHECK(fixture.read("a.tar.gz") == fixture.read("b.tar.gz"));

  const Shell lost = fixture.run("gpulab submit work --course course --to nowhere");
  CHECK(lost.status == 2);
  CHECK_THAT(lost.output, says("not a folder that you can write to") && !says("Delivered"));
}

TEST_CASE("Work in a notebook beside the template is handed in, and goes to review",
          "[cli][submit]") {
  const CommandFixture fixture;
  fixture.must("rm -r work && gpulab start double work --course course --backend openmp");
  const nlohmann::json cell{{"cell_type", "code"},
                            {"source", "%%writefile solution.cpp\n" + solution(do_the_work)}};
  fixture.write("work/mine.ipynb",
                nlohmann::json{{"nbformat", 4}, {"cells", nlohmann::json::array({cell})}}.dump());

  fixture.must("gpulab submit work --course course --out a.tar.gz");
  CHECK_THAT(fixture.must("tar tf a.tar.gz"), says("mine.ipynb"));
  CHECK_THAT(fixture.run("gpulab grade double a.tar.gz --course course").output,
             says("unreadable-submission") && says("mine.ipynb"));
}

TEST_CASE("A drop box knows who and when, whatever a student says", "[cli][submit][slow]") {
  if (skips(::geteuid() != 0, "right to act as other users")) return;
  const ClassFixture fixture;
  fixture.write("work/solution.cpp", solution("oops"));
  fixture.must(fmt::format(
      "{} --install {} --prefix kit && cp -r work other && chmod -R a+rwX . && mkdir -m 1733 class "
      "&& chown 54320 class",
      cmake(), shell_quote(build_folder())));
  const auto submit = [&](unsigned user, const char* folder) {
    return fixture.run(as_user(user) +
                       fmt::format("kit/bin/gpulab submit {} --course course --to class", folder));
  };

  CHECK_THAT(submit(54321, "work").output, says("Delivered 1 file") && says("by 54321"));
  fixture.write("work/solution.cpp", solution(do_the_work));
  CHECK(submit(54321, "work").status == 0);
  CHECK(submit(54322, "other").status == 0);
  CHECK(fixture.must("grep -c SHA-256 work/double-receipts.txt") == "2\n");
  CHECK(fixture.run(as_user(54322) + "ls class").status != 0);
  CHECK(fixture.run(as_user(54322) + "cat work/double-receipts.txt").status != 0);
  CHECK(fixture.run(as_user(54322) + "rm -f class/*+54321+*").status != 0);

  // The second student dates their own back, and delivers in a third one's name.
  fixture.must(as_user(54322) + "touch -d 2001-01-01 class/*+54322+*");
  fixture.must(as_user(54322) +
               fmt::format("cp class/*+54322+* class/double+54323+{:032}.tar.gz", 0));
  fixture.write("out/staff/policy.csv", "setting,value\ndeadline,2002-01-01\ntime zone,UTC\n");
  CHECK_THAT(fixture.must(ClassFixture::batch), says("a drop box"));
  CHECK(fixture.cells("54321", "score attempt attempts") == "80 2 2");
  CHECK_THAT(fixture.cells("54322", "review"), says("belongs to 54322, but is named for 54323"));
  CHECK(std::stoi(fixture.cells("54322", "days_late")) > 1000);
  CHECK(fixture.cells("54323", "score") == "no row");

  fixture.must("rm class/*");
  CHECK_THAT(fixture.must(ClassFixture::batch), says("0 submissions graded now") && !says("moved"));

  fixture.must("chmod 777 class");
  CHECK_THAT(submit(54321, "work").output, says("Other students could read") && says("1733"));
}

}  // namespace gpulab::cli
