// One command line, parsed, and the things that most commands make from it.
#pragma once

#include <memory>
#include <span>

#include "classroom/class_marks.hpp"
#include "grading/grade.hpp"
#include "report/terminal.hpp"

namespace gpulab::cli {

enum class Exit : std::uint8_t { done, found_something, bad_usage, failed };

class Invocation;

struct Command {
  std::string_view name;
  std::string_view arguments;  // "ID [DIR]", "[ID...]"
  std::string_view options;    // Their names.
  std::string_view summary;    // Empty for one that only gpulab itself runs.
  Exit (*run)(const Invocation&);
};

// Whose code a command runs. Another's is never run without the sandbox.
enum class Code : std::uint8_t { none, own, others };

// One result, in each of its forms.
struct Reports {
  std::string terminal;
  std::string json;
  std::string junit;
  std::string html;  // If it was asked for.

  static auto fields(auto& self) {
    return std::tie(self.terminal, self.json, self.junit, self.html);
  }
};

class Invocation {
 public:
  // `words` start with the command's name. Throws UsageError.
  Invocation(const Command& command, std::span<char*> words);

  [[nodiscard]] const std::optional<std::string>& help() const { return help_; }
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  [[nodiscard]] std::optional<std::string> option(const std::string& name) const;

  // `value` is what the message calls it, if it is not given.
  [[nodiscard]] std::string required(const std::string& name, std::string_view value) const;
  // The place among `choices` of a required option's value.
  [[nodiscard]] std::size_t choice(const std::string& name, course::Names choices) const;
  // Of an option that may be given several times.
  [[nodiscard]] std::vector<std::string> values_of(const std::string& name) const;
  [[nodiscard]] std::optional<std::uint64_t> count(const std::string& name) const;  // From 1 up.
  // What follows --, for a command that passes that on to a program.
  [[nodiscard]] const std::vector<std::string>& passed_on() const { return passed_on_; }

  [[nodiscard]] const Installation& installation() const { return installation_; }
  // That of --course, else `recorded` if it is not empty, else the kit's.
  [[nodiscard]] course::Course course(const std::string& recorded = {}) const;
  // The arguments, or every assignment if there are none.
  [[nodiscard]] std::vector<course::Assignment> assignments(const course::Course& course) const;
  [[nodiscard]] bool wants_container() const;
  // The sandbox hides the course, which is by default that of course().
  [[nodiscard]] execution::HostContext host(Code code, std::vector<fs::path> hidden = {},
                                            const fs::path& course_root = {}) const;
  [[nodiscard]] grading::Options grading_options() const;
  // The `gpulab check` that grades this folder as this command does.
  [[nodiscard]] std::string check_command(const fs::path& folder,
                                          const std::optional<std::string>& assignment) const;

  [[nodiscard]] const report::Style& style() const { return style_; }
  void print(std::string_view text) const;
  void say_waiting(std::string_view what_for) const;
  [[nodiscard]] Reports reports_of(const grading::Result& result) const;
  // Prints a result, and writes the files that the options ask for.
  void deliver(const Reports& reports) const;
  void deliver(const grading::Result& result) const { deliver(reports_of(result)); }

 private:
  class Progress;

  Installation installation_ = Installation::beside_this_program();
  report::Style style_;
  std::shared_ptr<Progress> progress_;
  std::optional<std::string> help_;
  std::vector<std::string> arguments_;
  std::vector<std::string> passed_on_;
  std::map<std::string, std::vector<std::string>> options_;
};

Exit doctor(const Invocation& invocation);
Exit list(const Invocation& invocation);
Exit run(const Invocation& invocation);
Exit start(const Invocation& invocation);
Exit check(const Invocation& invocation);
Exit view(const Invocation& invocation);
Exit grade(const Invocation& invocation);
Exit submit(const Invocation& invocation);
Exit batch(const Invocation& invocation);
Exit task(const Invocation& invocation);
Exit replay(const Invocation& invocation);
Exit export_marks(const Invocation& invocation);
Exit similar(const Invocation& invocation);
Exit new_lab(const Invocation& invocation);
Exit verify(const Invocation& invocation);
Exit bench(const Invocation& invocation);
Exit calibrate(const Invocation& invocation);
Exit package(const Invocation& invocation);
Exit autograde(const Invocation& invocation);

// The course's one assignment whose header the files include, or whose program they build.
std::optional<std::string> assignment_of(const course::Course& course, const FileSet& files);
std::optional<std::string> assignment_of(const course::Course& course, const fs::path& folder);

// Waits for any `gpulab batch` that is at work in the class's folder.
classroom::ClassMarks read_finished_class_marks(const Invocation& invocation,
                                                const fs::path& folder);

// The student's folder that a command is given, and the lab that it is for.
struct OwnWork {
  fs::path folder;
  course::Assignment assignment;
  grading::Options options;
};
// That of --course, else the one that the folder remembers, else the kit's.
course::Course course_of_own_work(const Invocation& invocation);
OwnWork own_work(const Invocation& invocation, const course::Course& course);

}  // namespace gpulab::cli
