// Finds the command, runs it, and turns what it throws into a message and an exit status.
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/manual.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

constexpr std::array all_commands{
    Command{"doctor", "", "course backend device isolation json jobs",
            "Show what this machine can run, and how to get what is missing", doctor},
    Command{"list", "", "course json", "List the labs and their back ends", list},
    Command{
        "run", "SOURCE... [-- ARGS]",
        "course backend device faults quick include flags arch target budget time-limit json jobs",
        "Find the bugs and slow lines of a CUDA or OpenMP program or folder, with no GPU", run},
    Command{"start", "ID [DIR]", "course backend solution notebook",
            "Write a folder in which to do a lab", start},
    Command{
        "check", "[DIR]",
        "course assignment backend device case after seed save fault only again server json html "
        "junit jobs",
        "Check your work on the public test cases, and show your marks", check},
    Command{"view", "[DIR]", "course assignment backend device case html jobs",
            "Draw your solution's output on a web page", view},
    Command{"submit", "[DIR]", "course assignment backend device to with out json html jobs",
            "Pack your work to hand in, and then check it", submit},
    Command{"grade", "ID SUBMISSION", "course backend device isolation only json html junit jobs",
            "Grade a submission, with the secret test cases too", grade},
    Command{"batch", "ID [SOURCE]",
            "course backend device isolation out staff regrade preview slurm sbatch jobs",
            "Grade a class into the folder of --out", batch},
    Command{"task", "PLAN NUMBER", "isolation", "", task},
    Command{"serve", "TERM",
            "course backend device isolation listen url proxy-secret workers job-seconds slurm "
            "sbatch jobs",
            "Run the course's server: web pages, an API and a queue", serve},
    Command{"invite", "TERM [STUDENT...]", "staff marker revoke url json",
            "Make links that sign people in to the server", invite},
    Command{"term", "TERM", "course format sheet out",
            "Add up all the labs of a term, with their weights and slip days", term},
    Command{"job", "KIND FOLDER", "course backend device isolation slurm sbatch jobs", "", job},
    Command{"replay", "DIR STUDENT", "course device isolation reveal json html junit jobs",
            "Grade one student of a class again, on the recorded seeds", replay},
    Command{"export", "DIR", "format sheet column provisional out",
            "Fill a class's marks into the sheet of Canvas, Moodle or Brightspace", export_marks},
    Command{"similar", "DIR", "course assignment earlier pairs json html",
            "Rank the pairs of a class's work that are most alike", similar},
    Command{"new", "ID", "course from data solution template",
            "Write a working lab into the course of --course", new_lab},
    Command{"verify", "[ID...]", "course backend device isolation seeds out json jobs",
            "Prove that references earn their marks and mistakes are caught", verify},
    Command{"bench", "[ID...]", "course backend device json html jobs",
            "Time the references against one another", bench},
    Command{"calibrate", "[ID...]", "course backend times no-fit out json jobs",
            "Fit the simulator's estimate to this machine's GPU", calibrate},
    Command{"package", "ID", "course backend for provisional out jobs",
            "Pack a lab for students, or for an autograder host", package},
    Command{"autograde", "ID SUBMISSION",
            "course backend device isolation for metadata provisional out json jobs",
            "Grade a submission on such a host, and answer in its format", autograde},
};

std::string overview() {
  std::string text = "gpulab: a lab kit and grader for GPU courses.\n\n";
  for (const Command& command : all_commands) {
    if (command.summary.empty()) continue;
    text += fmt::format("  gpulab {:<28} {}\n",
                        fmt::format("{} {}", command.name, command.arguments), command.summary);
  }
  return text +
         "\n`gpulab COMMAND --help` lists a command's options.\n"
         "`gpulab help speed` explains the usual causes of slow GPU code.\n";
}

// What is asked for in place of a command. The build installs the last two.
std::optional<std::string> text_for(std::string_view name) {
  if (name == "--help" || name == "-h" || name == "help") return overview();
  if (name == "--version") return "gpulab " GPULAB_VERSION "\n";
  if (name == "--man-page") return man_page(all_commands);
  if (name == "--bash-completion") return bash_completion(all_commands);
  return std::nullopt;
}

Exit dispatch(std::span<char*> words) {
  if (words.empty()) throw UsageError(overview());
  const std::string_view name = words[0];
  if (name == "help" && words.size() > 1 && std::string_view(words[1]) == "speed") {
    std::cout <<
#include "docs/speed.md.inc"
        ;
    return Exit::done;
  }
  if (const auto text = text_for(name)) {
    std::cout << *text;
    return Exit::done;
  }
  const auto* command = std::ranges::find(all_commands, name, &Command::name);
  if (command == all_commands.end()) {
    throw UsageError(fmt::format("There is no command called \"{}\".\n\n{}", name, overview()));
  }

  const Invocation invocation(*command, words);
  if (!invocation.help()) return command->run(invocation);
  invocation.print(invocation.help().value_or(""));
  return Exit::done;
}

Exit complain(const std::exception& error, Exit status) {
  std::cerr << printable(trim(error.what())) << '\n';
  return status;
}

Exit run_and_report(std::span<char*> words) {
  try {
    return dispatch(words);
  } catch (const UsageError& error) {
    return complain(error, Exit::bad_usage);
  } catch (const std::exception& error) {
    return complain(error, Exit::failed);
  }
}

}  // namespace
}  // namespace gpulab::cli

int main(int argc, char** argv) {
  // A caller that ignores SIGCHLD would pass that on, and then no exit status could be had.
  std::signal(SIGCHLD, SIG_DFL);
  // Timing makes and drops the same large arrays every round. Reusing their pages saves most of it.
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
  return static_cast<int>(
      gpulab::cli::run_and_report(std::span(argv, static_cast<std::size_t>(argc)).subspan(1)));
}
