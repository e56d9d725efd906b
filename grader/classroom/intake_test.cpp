// Finding the students' work in folders and in the platforms' downloads.
#include "classroom/intake.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/archive.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::classroom {
namespace {

using testing::says;
using Lines = std::vector<std::string>;

std::string zip_of(const FileSet& files) {
  Lines names;
  for (const auto& [name, content] : files) names.push_back(name);
  return to_zip(names, [&](const std::string& name) { return files.at(name); });
}

struct Taken {
  Intake intake;
  Lines entries;  // "id (name) LATE time: files"
};

Taken taken_from(const FileSet& files, bool zipped = true) {
  const TemporaryFolder folder;
  const fs::path source = folder.path() / (zipped ? "class.zip" : "class");
  if (zipped) write_file(source, zip_of(files));
  for (const auto& [name, content] : zipped ? FileSet{} : files) write_file(source / name, content);
  fs::create_directory(folder.path() / "scratch");

  const course::Assignment lab = testing::small_course().assignment("double");
  Taken taken{take_in({source, folder.path() / "scratch", folder.path() / "kept"}, lab.id, {})};
  for (const Entry& entry : taken.intake.entries) {
    const submission::Submission read = read_entry(entry, lab);
    Lines names;
    for (const auto& [name, content] : read.files) names.push_back(name);
    const Calendar calendar;
    std::string time;
    if (const auto submitted = entry.time) time = " " + calendar.write(*submitted);
    taken.entries.push_back(
        fmt::format("{} ({}){}{}: {}{}", entry.id, entry.name, entry.flagged_late ? " LATE" : "",
                    time, fmt::join(names, " "), read.unreadable ? "unreadable" : ""));
  }
  return taken;
}

}  // namespace

TEST_CASE("Canvas's names give the student, and its copy marks are undone", "[classroom]") {
  const Taken taken = taken_from({
      {"ruizana_LATE_4411_90007_solution-1.cu", "#include \"util.cuh\"\n"},
      {"ruizana_LATE_4411_90008_util-1.cuh", "//"},
      {"ruizana_LATE_4411_90009_double-2.hpp", "//"},
      {"de_la_vegaзоя_4412_90010_lab-1.tar.gz", to_archive({{"lab/Solution.CU", "//"}})},
      {"linbo_4413_text.html", "<p>int main</p>"},
      {"LATE_anon_k3Zp9_90011_main.cu", "//"},
      {"notes.txt", "mine"},
  });
  CHECK(taken.intake.description == "a Canvas download");
  CHECK(taken.entries == Lines{"4411 (ruizana) LATE: solution-1.cu util.cuh",
                               "4412 (de_la_vegaзоя): Solution.CU", "4413 (linbo): unreadable",
                               "k3Zp9 () LATE: main.cu"});
  CHECK(taken.intake.strays == Lines{"notes.txt is not named as Canvas names a submission."});
}

TEST_CASE("A number in a Canvas group's name, or in a file's, is not the student's",
          "[classroom]") {
  CHECK(taken_from({{"team_1_4411_90001_solution.cu", "//"},
                    {"team_2_LATE_4412_90002_solution.cu", "//"},
                    {"oakcy_13_90003_2027_util.cuh", "//"},
                    {"oakcy_13_90004_solution.cu", "//"}})
            .entries == Lines{"13 (oakcy): 2027_util.cuh solution.cu", "4411 (team_1): solution.cu",
                              "4412 (team_2) LATE: solution.cu"});
}

TEST_CASE("Names that only look like Canvas's keep their students apart", "[classroom]") {
  const std::string work = zip_of({{"solution.cu", "//"}});
  const std::string ending = GENERATE(".zip", ".cu");
  const Taken taken = taken_from({{"lab_3_20231001_ana" + ending, work},
                                  {"lab_3_20231002_bo" + ending, work},
                                  {"lab_3_20231003_cy" + ending, work}});
  CHECK(taken.intake.description == "a folder of submissions");
  CHECK(taken.entries.size() == 3);
}

TEST_CASE("Brightspace's attempts have their students and their times", "[classroom]") {
  const Taken taken = taken_from({
      {"104417-88213 - Ana Ruiz - Mar 1, 2027 1130 PM/solution.cu", "//"},
      {"104417-88213 - Ana Ruiz - Mar 1, 2027 405 PM/main.cu", "//"},
      {"104418-88213 - Bo Lin-Oh - Mar 2, 2027 1201 AM - my - lab.cu", "//"},
      {"index.html", ""},
  });
  CHECK(taken.intake.description == "a Brightspace download");
  CHECK(taken.entries == Lines{"104417 (Ana Ruiz) 2027-03-01 16:05:00 +00:00: main.cu",
                               "104417 (Ana Ruiz) 2027-03-01 23:30:00 +00:00: solution.cu",
                               "104418 (Bo Lin-Oh) 2027-03-02 00:01:00 +00:00: my - lab.cu"});
  CHECK(taken.intake.strays.empty());
}

TEST_CASE("A download's Makefiles are unpacked whole", "[classroom]") {
  const TemporaryFolder folder;
  write_file(folder.path() / "class.zip", zip_of({{"ana/Makefile", "all:"}, {"bo/a.c", "//"}}));
  const Intake intake =
      take_in({folder.path() / "class.zip", folder.path() / "scratch"}, "lab", {});
  CHECK(read_file(intake.entries.at(0).parts.at(0).second / "Makefile") == "all:");
}

TEST_CASE("Moodle's folders and flat files are read from the right", "[classroom]") {
  const Taken taken = taken_from({
      {"Ana Ruiz_3107_assignsubmission_file/solution.cu", "//"},
      {"Ana Ruiz_3107_assignsubmission_onlinetext/onlinetext.html", "Sorry"},
      {"Bo_2_Lin_3108_assignsubmission_file_/lab.zip", zip_of({{"lab/solution.cpp", "//"}})},
      {"李 小明_3109_assignsubmission_file_solution.cu", "//"},
      {"__MACOSX/._x", ""},
  });
  CHECK(taken.intake.description == "a Moodle download");
  CHECK(taken.entries == Lines{"3107 (Ana Ruiz): solution.cu", "3108 (Bo_2_Lin): solution.cpp",
                               "3109 (李 小明): solution.cu"});
}

TEST_CASE("Blackboard's attempts keep their times", "[classroom]") {
  const Taken taken = taken_from({
      {"Lab_2_a_ruiz_attempt_2027-03-01-10-00-00.txt", "Name: Ana Ruiz (a_ruiz)\n"},
      {"Lab_2_a_ruiz_attempt_2027-03-01-10-00-00_solution.cu", "//"},
      {"Lab_2_a_ruiz_attempt_2027-03-02-09-30-05_main.cu", "//"},
      {"Lab_2_blin_attempt_2027-03-01-11-00-00_solution.cu", "//"},
  });
  CHECK(taken.entries == Lines{"a_ruiz (Ana Ruiz) 2027-03-01 10:00:00 +00:00: solution.cu",
                               "a_ruiz (Ana Ruiz) 2027-03-02 09:30:05 +00:00: main.cu",
                               "blin () 2027-03-01 11:00:00 +00:00: solution.cu"});
}

TEST_CASE("A folder may mix folders, archives and files", "[classroom]") {
  const bool zipped = GENERATE(false, true);
  FileSet files{{"ana/my lab/solution.cu", "//"},
                {"ana/my lab/build/CMakeFiles/id.cpp", "//"},
                {"bo (1).zip", zip_of({{"lab.zip", zip_of({{"solution.cu", "//"}})}})},
                {"cy_2027_03_lab.cu", "//"},
                {"double-di.tar.gz", to_archive({{"solution.cpp", "//"}})},
                {"ed.zip", "PK\3\4 and then the line dropped"},
                {"marks.xlsx", ""}};
  if (zipped) {
    for (auto& [name, content] : std::exchange(files, {})) files["week 2/" + name] = content;
  }
  const Taken taken = taken_from(files, zipped);
  CHECK(taken.entries == Lines{"ana (): solution.cu", "bo (): solution.cu",
                               "cy_2027_03_lab (): cy_2027_03_lab.cu", "di (): solution.cpp",
                               "ed (): unreadable"});
  CHECK(taken.intake.strays == Lines{"marks.xlsx is not a folder, an archive or a program."});
}

TEST_CASE("Clones are known by what follows their common slug", "[classroom]") {
  CHECK(taken_from({{"lab-2-ana-r/.git/HEAD", ""},
                    {"lab-2-ana-r/solution.cu", "//"},
                    {"lab-2-anton/.git/HEAD", ""},
                    {"lab-2-anton/solution.cu", "//"}},
                   false)
            .entries == Lines{"ana-r (): solution.cu", "anton (): solution.cu"});
}

TEST_CASE("A path that leads out of a download is not written", "[classroom]") {
  const Taken taken = taken_from({{"ana/solution.cu", "//"}, {"bo/s.cu", "//"}, {"../x.cu", "//"}});
  CHECK(taken.entries.size() == 2);
  CHECK(taken.intake.strays == Lines{"../x.cu was left out: it leads out of the archive."});
}

TEST_CASE("What is not a class's work is refused", "[classroom]") {
  CHECK_THROWS_WITH(taken_from({{"solution.cu", "//"}}), says("is one submission"));
  CHECK_THROWS_WITH(taken_from({{"notes.txt", ""}}), says("There is no submission"));
}

}  // namespace gpulab::classroom
