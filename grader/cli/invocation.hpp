// One command line, parsed, and the things that most commands make from it.
#pragma once

#include <memory>
#include <span>

#include "grading/grade.hpp"
#include "report/terminal.hpp"

namespace gpulab::cli {

enum class Exit : std::uint8_t { done, found_something, bad_usage, failed };

class Invocation;

struct Command {
  std::string_view name;
  std::string_view arguments;  // "ID [DIR]", "[ID...]"
  std::string_view options;    // Their names.
  std::string_view summary;
  Exit (*run)(const Invocation&);
};

// Whose code a command runs. Another's is never run without the sandbox.
enum class Code : bool { own, others };

class Invocation {
 public:
  // `words` start with the command's name. Throws UsageError.
  Invocation(const Command& command, std::span<char*> words);

  [[nodiscard]] const std::optional<std::string>& help() const { return help_; }
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  [[nodiscard]] std::optional<std::string> option(const std::string& name) const;

  // Of an option that may be given several times.
  [[nodiscard]] std::vector<std::string> values_of(const std::string& name) const;
  [[nodiscard]] std::optional<std::uint64_t> count(const std::string& name) const;  // From 1 up.
  // What follows --, for a command that passes that on to a program.
  [[nodiscard]] const std::vector<std::string>& passed_on() const { return passed_on_; }

  [[nodiscard]] const Kit& kit() const { return kit_; }
  [[nodiscard]] course::Course course() const;
  // The arguments, or every assignment if there are none.
  [[nodiscard]] std::vector<course::Assignment> assignments(const course::Course& course) const;
  [[nodiscard]] trial::Workshop workshop(Code code, std::vector<fs::path> hidden = {}) const;
  [[nodiscard]] grading::Options grading_options() const;
  // The `gpulab check` that grades this folder as this command does.
  [[nodiscard]] std::string check_command(const fs::path& folder,
                                          const std::optional<std::string>& assignment) const;

  [[nodiscard]] const report::Style& style() const { return style_; }
  void print(std::string_view text) const;
  // Prints the result, and writes the files that the options ask for.
  void deliver(const grading::Result& result) const;

 private:
  class Progress;

  Kit kit_ = Kit::beside_this_program();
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
Exit verify(const Invocation& invocation);
Exit bench(const Invocation& invocation);

// The course's one assignment whose header the folder's files include.
std::optional<std::string> assignment_of(const course::Course& course, const fs::path& folder);

// The student's folder that a command is given, and the lab that it is for.
struct OwnWork {
  fs::path folder;
  course::Assignment assignment;
  grading::Options options;
};
OwnWork own_work(const Invocation& invocation, const course::Course& course);

}  // namespace gpulab::cli
