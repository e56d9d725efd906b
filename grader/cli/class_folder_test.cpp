// What `batch` leaves in a class's folder: nothing of a person's lost, and nothing open to others.
#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {

using testing::ClassFixture;
using testing::says;

TEST_CASE("batch deletes only files that it wrote, and keeps those that were edited",
          "[cli][batch]") {
  const ClassFixture fixture;
  for (const char* student : {"ana", "bo", "cy"})
    fixture.write(fmt::format("class/{}/solution.cpp", student), "");
  fixture.must(ClassFixture::batch);
  const fs::path copy = fs::directory_iterator(fixture.path() / "out/submissions")->path();
  const std::string notes = copy.lexically_relative(fixture.path() / "out") / "notes.txt";
  const std::vector<std::string> by_hand{"feedback/ana.pdf", "feedback/ana.html",
                                         "feedback/cy.html", "gradebook.csv", notes};
  for (const std::string& file : by_hand) fixture.write("out/" + file, "my own " + file);
  fixture.must("rm -r class/bo class/cy");

  CHECK_THAT(fixture.must(ClassFixture::batch), says("gradebook.csv was changed by hand"));
  CHECK_FALSE(fs::exists(fixture.path() / "out/feedback/bo.html"));
  CHECK(fixture.read("out/feedback/ana.pdf") == "my own feedback/ana.pdf");
  CHECK_THAT(fixture.read("out/feedback/ana.html"), says("Score: 0"));
  const FileSet after = read_folder(fixture.path() / "out");
  for (const std::string& file : by_hand)
    CHECK(std::ranges::count(after, "my own " + file, &FileSet::value_type::second) == 1);
  CHECK_THAT(fixture.must(ClassFixture::batch), !says("changed by hand"));
}

TEST_CASE("Seeds, marks and students' work are closed to others in a folder that existed",
          "[cli][batch]") {
  const ClassFixture fixture;
  fixture.hand_in("ana");
  fixture.write("grades.csv", "Student,ID,SIS Login ID\nAna,1,ana\n");
  const std::string open_files =
      "find out -mindepth 1 -maxdepth 1 -perm /077 ! -name .lock ! -name .sheets.lock "
      "! -name .written";
  fixture.must(
      fmt::format("umask 022 && mkdir out && {0} && {0} --regrade ana && gpulab similar out && "
                  "gpulab export out --format canvas --sheet grades.csv",
                  ClassFixture::batch));
  CHECK(fixture.must(open_files).empty());

  fixture.must(fmt::format("chmod -R go+rX out && chmod 700 out/staff && {}", ClassFixture::batch));
  CHECK(fixture.must(open_files).empty());
}

TEST_CASE("A class is not graded again on another secret unless that is asked for",
          "[cli][batch]") {
  const ClassFixture fixture;
  fixture.hand_in("ana");
  fixture.must(ClassFixture::batch);
  const FileSet before = read_folder(fixture.path() / "out");
  fixture.write("course/course.secret", "quite another secret");
  const testing::Shell refused = fixture.run(ClassFixture::batch);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.output, says("another secret") && says("--regrade all"));
  CHECK(read_folder(fixture.path() / "out") == before);

  CHECK_THAT(fixture.must(std::string(ClassFixture::batch) + " --regrade all"),
             says("1 submission graded now"));
  CHECK_THAT(fixture.must(ClassFixture::batch), says("0 submissions graded now"));
}

TEST_CASE("A replay waits for the folder's lock, says so, and changes nothing", "[cli][batch]") {
  const ClassFixture fixture;
  fixture.hand_in("ana");
  fixture.must(ClassFixture::batch);
  fixture.edit(testing::manifest, R"("odd" marks="20")", R"("odd" marks="40")");
  const FileSet before = read_folder(fixture.path() / "out");
  fixture.must(R"(exec 9<out/.lock; flock 9; gpulab replay out ana >log 2>&1 9<&- &
               until grep -qs "Waiting for another run" log; do kill -0 $! || exit 1; sleep 0.05; done
               flock -u 9; wait $!)");
  CHECK(read_folder(fixture.path() / "out") == before);
}

TEST_CASE("A missing checker's marks are not examined, and installing it grades again",
          "[cli][batch][slow]") {
  if (testing::skips_without("oclgrind")) return;
  const ClassFixture fixture;
  for (const auto& [name, content] : testing::reference("opencl"))
    fixture.write("class/ana/" + name, content);
  fixture.hand_in("bo");
  fixture.must("mkdir bin && ln -s /usr/bin/* \"$(command -v gpulab)\" bin && rm bin/oclgrind");
  CHECK_THAT(fixture.must(fmt::format("PATH=$PWD/bin {}", ClassFixture::batch)),
             says("For 1 student: 10 marks for safety are not examined: oclgrind") &&
                 says("firm maximum differs within the class: 70 for 1 student (opencl); 80 for"));
  CHECK(fixture.cells("ana", "firm_score firm_max_score max_score") == "70 70 80");

  CHECK_THAT(fixture.must(ClassFixture::batch),
             says("1 submission graded now") && !says("not examined"));
  CHECK(fixture.cells("ana", "firm_score firm_max_score") == "80 80");
}

}  // namespace gpulab::cli
