// The `cli` module: one small file for each command. main.cpp has the table of commands, and
// options.hpp the table of options.
//
// A command reads its Invocation, calls the other modules, and prints. It decides no mark. It
// throws UsageError for a mistake of the user's, and main() turns that into an exit status.
#pragma once

#include <memory>
#include <span>

#include "classroom/class_marks.hpp"
#include "jobs/slurm_executor.hpp"
#include "report/terminal.hpp"

namespace gpulab::cli {

enum class Exit : std::uint8_t { done, found_something, bad_usage, failed };

class Invocation;

struct Command {
  std::string_view name;
  std::string_view arguments;  // "ID [DIR]", "[ID...]"
  std::string_view options;    // Their names, with spaces between them.
  std::string_view summary;    // Empty for a command that only gpulab itself runs.
  Exit (*run)(const Invocation&);
};

// Whose code a command runs. Other people's code is never run without the sandbox.
enum class Code : std::uint8_t { none, own, others };

// One parsed command line, and the things that most commands make from it.
class Invocation {
 public:
  // `words` start with the command's name. Throws UsageError.
  Invocation(const Command& command, std::span<char*> words);

  [[nodiscard]] const std::optional<std::string>& help() const { return help_; }
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  [[nodiscard]] std::optional<std::string> option(const std::string& name) const;

  // If the option is missing, the error message calls its value `value`.
  [[nodiscard]] std::string required(const std::string& name, std::string_view value) const;
  // The index of a required option's value among `choices`.
  [[nodiscard]] std::size_t choice(const std::string& name, course::Names choices) const;
  template <NamedEnum Enum>
  [[nodiscard]] Enum one_of(const std::string& name) const {
    return static_cast<Enum>(choice(name, name_list<Enum>()));
  }
  // Every value of an option that may be given several times.
  [[nodiscard]] std::vector<std::string> values_of(const std::string& name) const;
  [[nodiscard]] std::optional<std::uint64_t> count(const std::string& name) const;  // From 1 up.
  // The words after --, for a command that passes them on to a program.
  [[nodiscard]] const std::vector<std::string>& passed_on() const { return passed_on_; }

  [[nodiscard]] const Installation& installation() const { return installation_; }
  // The course of --course. Without that option, `recorded` if it is not empty, or gpulab's own.
  [[nodiscard]] course::Course course(const std::string& recorded = {}) const;
  // The labs that the arguments name, or else every lab that fits --backend and --device.
  [[nodiscard]] std::vector<course::Assignment> assignments(const course::Course& course) const;
  [[nodiscard]] bool wants_container() const;
  // Its sandbox hides `hidden` and the course, which by default is that of course().
  [[nodiscard]] execution::HostContext host(Code code, std::vector<fs::path> hidden = {},
                                            const fs::path& course_root = {}) const;
  [[nodiscard]] jobs::Scheduler scheduler(Code code, std::vector<fs::path> hidden = {},
                                          const fs::path& course_root = {}) const {
    return jobs::Scheduler(host(code, std::move(hidden), course_root));
  }
  [[nodiscard]] model::GradeOptions grading_options() const;
  // The `gpulab check` command that grades this folder in the same way as this command does.
  [[nodiscard]] std::string check_command(const fs::path& folder,
                                          const std::optional<std::string>& assignment) const;

  [[nodiscard]] const report::Style& style() const { return style_; }
  void print(std::string_view text) const;
  void say_waiting(std::string_view what_for) const;
  // For a command whose own output shows how far it has got.
  void hide_progress() const;
  // Prints a result, and writes the files that the options ask for.
  void deliver(const model::Result& result) const;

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
Exit serve(const Invocation& invocation);
Exit invite(const Invocation& invocation);
Exit term(const Invocation& invocation);
Exit job(const Invocation& invocation);
Exit replay(const Invocation& invocation);
Exit export_marks(const Invocation& invocation);
Exit similar(const Invocation& invocation);
Exit new_lab(const Invocation& invocation);
Exit verify(const Invocation& invocation);
Exit bench(const Invocation& invocation);
Exit calibrate(const Invocation& invocation);
Exit package(const Invocation& invocation);
Exit autograde(const Invocation& invocation);

// What --slurm and --sbatch ask for.
std::optional<jobs::ClusterOptions> cluster_of(const Invocation& invocation);

// The lab whose header the files include, or whose program they build, if there is exactly one.
std::optional<std::string> assignment_of(const course::Course& course, const FileSet& files);
std::optional<std::string> assignment_of(const course::Course& course, const fs::path& folder);

// Waits for any `gpulab batch` that is at work in the class's folder.
classroom::ClassMarks read_finished_class_marks(const Invocation& invocation,
                                                const fs::path& folder);

// The student's folder that a command is given, and the lab that it is for.
struct OwnWork {
  fs::path folder;
  course::Assignment assignment;
  model::GradeOptions options;
};
fs::path own_folder_of(const Invocation& invocation);
// The course of --course, or the one that the folder remembers, or gpulab's own.
course::Course course_of_own_work(const Invocation& invocation);
OwnWork own_work(const Invocation& invocation, const course::Course& course);

}  // namespace gpulab::cli
