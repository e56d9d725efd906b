// Handing in, and collecting from a drop box.
#include <fmt/format.h>
#include <unistd.h>

#include "support/hash.hpp"
#include "testing/catch.hpp"
#include "testing/desk.hpp"

namespace gpulab::cli {

using namespace testing;

TEST_CASE("submit packs the same work into the same bytes, though it fails", "[cli][submit]") {
  const Desk desk;
  desk.write("work/solution.cpp", solution("oops"));
  desk.write("work/report.pdf", "%PDF");
  desk.write("work/lab", "a program");
  desk.write("work/.git/config", "");

  const std::string said = desk.must("gpulab submit work --course course --out a.tar.gz");
  CHECK_THAT(said, says("Packed 2 files") && says("report.pdf") && says("build-failed") &&
                       says(digest(desk.read("a.tar.gz"))) && says("Nothing has been sent"));
  CHECK(desk.must("tar tf a.tar.gz") == "report.pdf\nsolution.cpp\n");

  desk.must("cp -r work copy && chmod 600 copy/* && touch -d 2001-01-01 copy/* && sleep 1");
  desk.must("TZ=Asia/Tokyo gpulab submit copy --course course --out b.tar.gz");
  CHECK(desk.read("a.tar.gz") == desk.read("b.tar.gz"));

  const Shell lost = desk.run("gpulab submit work --course course --to nowhere");
  CHECK(lost.status == 2);
  CHECK_THAT(lost.output, says("not a folder that you can write to") && !says("Delivered"));
}

TEST_CASE("A drop box knows who and when, whatever a student says", "[cli][submit]") {
  if (skips(::geteuid() != 0, "right to act as other users")) return;
  const ClassDesk desk;
  desk.write("work/solution.cpp", solution("oops"));
  desk.must(fmt::format(
      "{} --install {} --prefix kit && cp -r work other && chmod -R a+rwX . && mkdir -m 1733 class "
      "&& chown 54320 class",
      cmake(), shell_quote(build_folder())));
  const auto submit = [&](unsigned user, const char* folder) {
    return desk.run(as_user(user) +
                    fmt::format("kit/bin/gpulab submit {} --course course --to class", folder));
  };

  CHECK_THAT(submit(54321, "work").output, says("Delivered 1 file") && says("by 54321"));
  desk.write("work/solution.cpp", solution(do_the_work));
  CHECK(submit(54321, "work").status == 0);
  CHECK(submit(54322, "other").status == 0);
  CHECK(desk.must("grep -c SHA-256 work/double-receipts.txt") == "2\n");
  CHECK(desk.run(as_user(54322) + "ls class").status != 0);
  CHECK(desk.run(as_user(54322) + "cat work/double-receipts.txt").status != 0);
  CHECK(desk.run(as_user(54322) + "rm -f class/*+54321+*").status != 0);

  // The second student dates their own back, and delivers in a third one's name.
  desk.must(as_user(54322) + "touch -d 2001-01-01 class/*+54322+*");
  desk.must(as_user(54322) + fmt::format("cp class/*+54322+* class/double+54323+{:032}.tar.gz", 0));
  desk.write("out/staff/policy.csv", "setting,value\ndeadline,2002-01-01\ntime zone,UTC\n");
  CHECK_THAT(desk.must(ClassDesk::batch), says("a drop box"));
  CHECK(desk.cells("54321", "score attempt attempts") == "80 2 2");
  CHECK_THAT(desk.cells("54322", "review"), says("belongs to 54322, but is named for 54323"));
  CHECK(std::stoi(desk.cells("54322", "days_late")) > 1000);
  CHECK(desk.cells("54323", "score") == "no row");

  desk.must("rm class/*");
  CHECK_THAT(desk.must(ClassDesk::batch), says("0 submissions graded now") && !says("moved"));

  desk.must("chmod 777 class");
  CHECK_THAT(submit(54321, "work").output, says("Other students could read") && says("1733"));
}

}  // namespace gpulab::cli
