// Runs the submission for `check --save`, and returns the case's input and outputs as files.
#include <fmt/format.h>

#include "stages/stages.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::stages {
namespace {

// Larger than this, the text would be of no use in an editor, and slow to write.
constexpr std::size_t most_saved_bytes = 256U << 20U;

// The outputs, if the call returned 0. The `earlier` calls are made first, in the same process.
std::optional<plugin::Arrays> outputs_of(const StageContext& context,
                                         const execution::Program& program,
                                         const plugin::Problem& problem,
                                         const course::Case& test_case,
                                         std::span<const CaseOutcome> earlier = {}) {
  execution::Runner runner(context.lab, program);
  for (const CaseOutcome& call : earlier)
    (void)runner.attempt(call.test_case, context.seed_for(call.test_case));
  execution::CaseRun run = runner.run(problem, test_case);
  return run.step.succeeded() ? std::optional(std::move(run.outputs.arrays)) : std::nullopt;
}

// A whole program's arrays are already files. A function's arrays are saved as raw bytes.
void add_arrays(const StageContext& context, const std::string& prefix,
                const plugin::Arrays& arrays, FileSet& files) {
  for (const auto& [name, array] : arrays) {
    files[prefix + name + (context.assignment().program ? "" : ".bin")].assign(
        array.as<char>().begin(), array.as<char>().end());
  }
}

}  // namespace

StageResult save_case(const StageContext& context, const course::Case& test_case) {
  const auto problem = context.lab.problems().make(test_case, context.seed_for(test_case));
  if (problem->total_bytes() > most_saved_bytes) {
    throw UsageError(
        fmt::format("--save writes cases of up to {}, and this one has {}. Choose a smaller case.",
                    in_bytes(most_saved_bytes), in_bytes(problem->total_bytes())));
  }
  const std::span<const CaseOutcome> calls(context.earlier.cases);
  const auto outputs =
      outputs_of(context, context.program, *problem, test_case, calls.first(calls.size() - 1));

  StageResult seen;
  SavedCase& saved = seen.saved_case.emplace();
  if (auto text = problem->as_text(outputs ? &*outputs : nullptr)) {
    saved = {std::move(text->files), text->arguments};
    saved.files["expected.txt"] = std::move(text->expected);
    if (outputs) saved.files["yours.txt"] = std::move(text->actual);
    return seen;
  }
  add_arrays(context, "", problem->inputs, saved.files);
  if (const auto& program = context.assignment().program;
      program && saved.files.size() == 1 && saved.files.contains("stdin")) {
    std::string arguments;
    for (const std::string& word : program->arguments) arguments += shell_quote(word) + " ";
    saved.arguments = arguments + "< {dir}/stdin";
  }
  if (outputs) add_arrays(context, "yours-", *outputs, saved.files);
  if (context.has_references()) {
    add_arrays(context, "expected-",
               outputs_of(context, context.naive.program(), *problem, test_case)
                   .value_or(plugin::Arrays{}),
               saved.files);
  }
  return seen;
}

}  // namespace gpulab::stages
