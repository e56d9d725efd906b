// Every option of every command.
#pragma once

#include <array>
#include <string_view>

#include "grading/observations.hpp"

namespace gpulab::cli {

struct Option {
  const char* name;
  const char* value;  // Null for a switch.
  const char* help;
  std::string_view choices;  // Those that a shell may offer.
};

inline constexpr std::array known_options{
    Option{"course", "DIR", "The course's folder (default: gpulab's own labs)"},
    Option{"assignment", "ID", "The lab (default: told from the header that you include)"},
    Option{"backend", "B", "cuda, opencl, openmp, or another that `gpulab list` shows",
           "cuda opencl openmp mpi openmp-target openacc"},
    Option{"device", "KIND", "auto, gpu, simulator or cpu (default: auto)",
           "auto gpu simulator cpu"},
    Option{"isolation", "KIND",
           "bubblewrap, or container where that cannot start (default: bubblewrap)",
           "bubblewrap container"},
    Option{"for", "TARGET", "gradescope, autolab or prairielearn; for a package, also students",
           "students gradescope autolab prairielearn"},
    Option{"metadata", "FILE",
           "Gradescope's submission_metadata.json, to whose points the score is scaled"},
    Option{"case", "SHAPE", "Run only this case, such as n=1024,keys=uniform"},
    Option{"after", "SHAPE",
           "Make this call first, in the same process as that case; it may be repeated"},
    Option{"seed", "N", "Run that case on this seed, which staff have revealed"},
    Option{"fault", "FILE:LINE", "Make only the calls on this line fail"},
    Option{"only", "STAGE", "build, correctness, technique, error_handling, safety or performance",
           grading::stage_names},
    Option{"again", nullptr, "Run the check anew, though nothing has changed"},
    Option{"faults", nullptr, "Also make each CUDA call fail in turn"},
    Option{"quick", nullptr, "Leave out the debug build, which finds more"},
    Option{"include", "DIR", "Look for headers there too"},
    Option{"flags", "WORDS", "More flags for nvcc, as in --flags=--use_fast_math"},
    Option{"budget", "N", "Warp instructions after which a block counts as endless (default: 1e9)"},
    Option{"from", "ID", "Copy this lab, the course's or gpulab's (default: a small example)"},
    Option{"seeds", "N", "Only run the hand-out rungs, on every case with N random seeds"},
    Option{"times", "FILE", "Take the GPU's times from an earlier calibration's --json"},
    Option{"to", "DROP_BOX", "Also deliver it to the course's folder on this machine"},
    Option{"with", "FILE", "Put this document in too"},
    Option{"out", "PATH", "Where to write"},
    Option{"staff", "DIR", "The folder of the roster and other sheets (default: staff, in --out)"},
    Option{"regrade", "STUDENT",
           "Grade this student's work again, or all, though nothing has changed"},
    Option{"slurm", nullptr, "Grade as a Slurm job array"},
    Option{"sbatch", "OPTION", "Pass this on to sbatch, as in --sbatch=--partition=gpu"},
    Option{"reveal", nullptr, "Show the secret cases that fail, once no more work can earn marks"},
    Option{"format", "F", "canvas, moodle or brightspace", "canvas moodle brightspace"},
    Option{"sheet", "FILE", "The platform's own sheet, to fill in (default: the roster)"},
    Option{"column", "HEADING", "The lab's column in it (default: the one with the lab's title)"},
    Option{"provisional", nullptr, "Count the marks that were not examined, as estimated"},
    Option{"earlier", "SOURCE", "Compare with an earlier term's work too"},
    Option{"pairs", "N", "How many pairs to keep (default: 100)"},
    Option{"json", "FILE", "Write the result as JSON too"},
    Option{"html", "FILE", "Write the result as a web page too"},
    Option{"junit", "FILE", "Write the result as JUnit XML too"},
    Option{"jobs", "N", "How many things to run at once (default: one per core)"},
};

}  // namespace gpulab::cli
