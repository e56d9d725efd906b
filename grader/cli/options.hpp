// Every option of every command.
#pragma once

#include "classroom/grade_sheet.hpp"
#include "cli/invocation.hpp"
#include "report/host_answer.hpp"
#include "support/text.hpp"

namespace gpulab::cli {

struct Option {
  const char* name;
  const char* value;  // Null for an option that takes no value.
  const char* help;
  std::string choices;  // The values that a shell may offer, with spaces between them.
  std::string_view
      only_for;  // A command in which the option has this meaning, and not its usual one.
};

inline std::vector<Option> known_options() {
  return {
      {"course", "DIR", "The course's folder (default: gpulab's own labs)"},
      {"assignment", "ID", "The lab (default: the one whose header your files include)"},
      {"backend", "B", "cuda, opencl, openmp, or another back end that `gpulab list` shows"},
      {"device", "KIND", "Where to run: auto, gpu, simulator or cpu (default: auto)",
       "auto " + name_list<course::DeviceKind>()},
      {"isolation", "KIND",
       "bubblewrap, or container where bubblewrap cannot start (default: bubblewrap)",
       "bubblewrap container"},
      {"for", "TARGET", "gradescope, autolab or prairielearn. A package can also be for students",
       "students " + name_list<report::Host>()},
      {"metadata", "FILE",
       "Gradescope's submission_metadata.json. The score is scaled to its points"},
      {"case", "CASE", "Run only this test case, such as n=1024,keys=uniform"},
      {"after", "CASE",
       "Run this test case first, in the same process as --case. You can repeat this option"},
      {"seed", "N", "Run --case on the input of this seed, which staff have revealed"},
      {"save", "DIR",
       "Save the input of --case, the expected output and your output as files in this folder"},
      {"fault", "FILE:LINE", "Make only the calls on this line fail"},
      {"only", "STAGE",
       "Run only build, correctness, technique, error_handling, safety or performance",
       name_list<model::Stage>()},
      {"again", nullptr, "Run the check again, even if nothing has changed"},
      {"solution", "NAME",
       "For staff: start from this reference or known mistake, such as mistakes/cuda_leak"},
      {"faults", nullptr, "Also make each CUDA call fail in turn"},
      {"quick", nullptr, "Skip the debug build. That is faster, but finds fewer bugs"},
      {"include", "DIR", "Also look for headers in this folder"},
      {"flags", "WORDS", "More flags for the compiler, as in --flags=--use_fast_math"},
      {"arch", "NAME", "The GPU architecture to compile CUDA for (default: sm_75)"},
      {"target", "NAME",
       "The program to run, if a folder's Makefile or CMakeLists.txt builds several"},
      {"time-limit", "N", "Stop each run after N seconds, and report what was found by then"},
      {"budget", "N", "Treat a block as endless after this many warp instructions (default: 1e9)"},
      {"from", "ID", "Copy this lab, from the course or from gpulab (default: a small example)"},
      {"data", "FOLDER", "Make the lab from this test data, which has a subfolder for each case"},
      {"solution", "PATH", "With --data: the folder or file of a correct solution", "", "new"},
      {"template", "PATH", "With --data: what students start from (default: an empty main)"},
      {"seeds", "N", "Only run the hand-out solutions, on every test case with N random inputs"},
      {"times", "FILE", "Take the GPU's times from the --json file of an earlier calibration"},
      {"no-fit", nullptr, "Only judge the course's profile, and fit no new one"},
      {"to", "PLACE",
       "Also deliver the archive to the course's server (a URL), or to its folder on this machine"},
      {"with", "FILE", "Put this document in the archive too"},
      {"out", "PATH", "Where to write"},
      {"staff", "DIR",
       "The folder with the roster and the other sheets (default: staff, inside --out)"},
      {"staff", nullptr, "Make accounts for lecturers, who see all work and set the policy", "",
       "invite"},
      {"marker", nullptr, "Make accounts for markers, who mark work but cannot change the policy"},
      {"revoke", nullptr, "Sign these people out, and make their links and tokens void"},
      {"listen", "HOST:PORT", "Where the server listens (default: 127.0.0.1:8080)"},
      {"url", "URL",
       "Where students reach the server, such as https://gpu.example.edu. The term remembers it"},
      {"proxy-secret", "FILE",
       "Believe a proxy about who has signed in, if it sends the secret in this file"},
      {"workers", "N",
       "How many jobs to run at once (default: one for every 4 cores, and at least 2)"},
      {"job-seconds", "N", "Stop a job after this long (default: an hour, or a day on Slurm)"},
      {"server", "URL", "Run the check on the course's server"},
      {"notebook", nullptr, "Also write a notebook for Colab or Jupyter"},
      {"regrade", "STUDENT",
       "Grade this student's work again, even if nothing has changed. `all` means everybody"},
      {"preview", nullptr,
       "Grade what is new, and list the marks that would move, but change none"},
      {"slurm", nullptr, "Grade on a Slurm cluster"},
      {"sbatch", "OPTION", "Pass this option on to sbatch, as in --sbatch=--partition=gpu"},
      {"reveal", nullptr,
       "Show the secret test cases that fail. This works only once no more work can earn marks"},
      {"format", "F", "canvas, moodle or brightspace", name_list<classroom::Platform>()},
      {"sheet", "FILE", "The platform's own grade sheet, to fill in (default: the roster)"},
      {"column", "HEADING",
       "The lab's column in that sheet (default: the column with the lab's title)"},
      {"provisional", nullptr, "Also count the marks that were only estimated"},
      {"earlier", "SOURCE", "Also compare with the work of an earlier term"},
      {"pairs", "N", "How many pairs to keep (default: 100)"},
      {"json", "FILE", "Also write the result as JSON"},
      {"html", "FILE", "Also write the result as a web page"},
      {"junit", "FILE", "Also write the result as JUnit XML"},
      {"jobs", "N", "How many builds or runs to do at once (default: one for each core)"},
  };
}

inline bool takes(const Command& command, const Option& option) {
  const auto is_special = [&](const Option& other) {
    return other.only_for == command.name && std::string_view(other.name) == option.name;
  };
  return std::ranges::count(split(command.options), option.name) > 0 &&
         (option.only_for.empty() ? std::ranges::none_of(known_options(), is_special)
                                  : is_special(option));
}

}  // namespace gpulab::cli
