// A place in which to run the commands as their users do.
#pragma once

#include <nlohmann/json.hpp>

#include "testing/harness.hpp"

namespace gpulab::testing {

constexpr const char* manifest = "course/assignments/double/assignment.xml";

// A folder with a copy of the small course, and a correct submission called `work`.
class CommandFixture {
 public:
  CommandFixture();

  [[nodiscard]] const fs::path& path() const { return folder_.path(); }
  [[nodiscard]] Shell run(const std::string& command) const { return shell(command, path()); }
  // What it printed. It throws unless the command succeeds.
  std::string must(const std::string& command) const;  // NOLINT(modernize-use-nodiscard)

  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path() / name); }
  void write(const std::string& name, const std::string& content) const;
  void edit(const std::string& name, const std::string& from, const std::string& to) const;
  [[nodiscard]] nlohmann::json result() const { return nlohmann::json::parse(read("r.json")); }

 private:
  TemporaryFolder folder_;
};

// The same, with a lab that is out of 80 and has no marks for speed, so that marks are repeatable.
// The class's work is in `class`, and its marks go to `out`.
class ClassFixture : public CommandFixture {
 public:
  static constexpr const char* batch = "gpulab batch double class --out out --course course";

  ClassFixture();

  // Each student's is a file of its own, even where the body is the same.
  void hand_in(const std::string& student, const std::string& body = do_the_work) const;
  // Of out/gradebook.csv: those cells of a student's row, with spaces between.
  [[nodiscard]] std::string cells(const std::string& student, const std::string& headings,
                                  const std::string& out = "out") const;
};

// What is put before a command to have it run by a user with that id, who has no account.
std::string as_user(unsigned id);

}  // namespace gpulab::testing
