#include "testing/command_fixture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/sheet.hpp"

namespace gpulab::testing {

CommandFixture::CommandFixture() {
  fs::copy(course_folder(), path() / "course", fs::copy_options::recursive);
  write("work/solution.cpp", solution(do_the_work));
}

std::string CommandFixture::must(const std::string& command) const {
  const Shell ran = run(command);
  if (ran.status != 0) {
    throw std::runtime_error(fmt::format("{} ended with {}:\n{}", command, ran.status, ran.output));
  }
  return ran.output;
}

void CommandFixture::write(const std::string& name, const std::string& content) const {
  write_file(path() / name, content);
}

void CommandFixture::edit(const std::string& name, const std::string& from,
                          const std::string& to) const {
  if (!contains(read(name), from)) throw std::runtime_error(name + " does not have " + from);
  write(name, replace_all(read(name), from, to));
}

ClassFixture::ClassFixture() {
  edit(manifest, R"(<performance marks="20">)", R"(<performance marks="0">)");
  write("course/course.secret", "the tests' own secret\n");
}

void ClassFixture::hand_in(const std::string& student, const std::string& body) const {
  write("class/" + student + "/solution.cpp", solution(body, "// " + student));
}

std::string ClassFixture::cells(const std::string& student, const std::string& headings,
                                const std::string& out) const {
  using classroom::Sheet;
  const Sheet sheet(path() / out / "gradebook.csv", "student");
  for (const Sheet::Row& row : sheet.rows()) {
    if (Sheet::cell(row, 0) != student) continue;
    std::vector<std::string> found = split(headings);
    for (std::string& one : found) one = Sheet::cell(row, sheet.required(classroom::as_label(one)));
    return fmt::format("{}", fmt::join(found, " "));
  }
  return "no row";
}

std::string as_user(unsigned id) {
  return fmt::format(
      "setpriv --reuid {0} --regid {0} --clear-groups env -u XDG_CACHE_HOME -u XDG_STATE_HOME "
      "HOME=$PWD/home{0} ",
      id);
}

}  // namespace gpulab::testing
