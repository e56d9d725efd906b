// Runs the submission once, for the server's Run and Profile. It earns no marks.
#include "stages/speed_advice.hpp"
#include "stages/stages.hpp"
#include "support/display.hpp"

namespace gpulab::stages {
namespace {

// Each line has a launch's kernel, nanoseconds, percent of occupancy and bytes a second.
std::vector<ProfiledKernel> kernels_in(std::string_view table) {
  std::vector<ProfiledKernel> kernels;
  for (const std::string& line : lines_of(table)) {
    const std::vector<std::string> cells = split(line, "\t");
    if (cells.size() != 4) continue;
    const auto number = [&](std::size_t i) {
      const double value = std::strtod(cells[i].c_str(), nullptr);
      return std::isfinite(value) && value > 0 ? value : 0;
    };
    const std::string name = printable(cells[0].substr(0, 200));
    auto kernel = std::ranges::find(kernels, name, &ProfiledKernel::name);
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {name});
    // The two rates are means over the launches, weighted by their times.
    const double seconds = number(1) / 1e9;
    const double share = seconds > 0 ? seconds / (kernel->seconds + seconds) : 0;
    kernel->occupancy = std::lerp(kernel->occupancy, number(2) / 100, share);
    kernel->bytes_per_second = std::lerp(kernel->bytes_per_second, number(3), share);
    kernel->seconds += seconds;
    if (++kernel->launches > 1000 || kernels.size() > 100) break;
  }
  std::ranges::sort(kernels, std::greater{}, &ProfiledKernel::seconds);
  return kernels;
}

// False if the profiler cannot run here.
bool run_profiler(const StageContext& context, const course::Case& test_case, TriedCase& tried,
                  std::vector<Message>& notes) {
  const fs::path script = context.backend().folder / "profile";
  if (!context.lab.device().traits().is_separate || !fs::exists(script)) return false;
  execution::Program program = context.program;
  program.profiler = read_file(script);
  execution::Runner runner(context.lab, program, {}, sandbox::Use::alone);
  std::string printed = runner.attempt(test_case, execution::public_seed).log.output;
  if (const auto end = runner.finish()) printed += end->log.output;
  for (const auto& [name, content] : runner.warmed_program().files) {
    if (!name.starts_with(std::string(execution::kernel_cache_folder) + "profile.")) continue;
    if (name.ends_with(".tsv")) {
      tried.kernels = kernels_in(content);
    } else {
      tried.files[fs::path(name).filename()] = content;
    }
  }
  if (!tried.kernels.empty()) return true;
  // The program's own output comes first, and has been shown.
  if (printed.starts_with(tried.output)) printed.erase(0, tried.output.size());
  notes.push_back(say("tried.profiler-failed", {{"output", "\n" + excerpt(printed, 8)}}));
  return false;
}

void count_on_simulator(const StageContext& context, course::Case test_case, StageResult& seen) {
  // A GPU's timed case would take the simulator far too long.
  const course::Case* timed =
      context.assignment().timed_case(context.backend().name, course::DeviceKind::simulator);
  if (timed != nullptr && context.lab.timed_case() != nullptr &&
      test_case.shape == context.lab.timed_case()->shape)
    test_case.shape = timed->shape;
  const execution::CaseRun run = context.run_case(test_case, execution::public_seed,
                                                  {.simulation = {.on = true, .counts = true}});
  if (const auto profile = run.log.reported_profile(); profile && run.step.succeeded()) {
    seen.counts = study_profile(context.program, *profile);
    seen.notes.push_back(say("tried.counted", {{"case", test_case.shape.text()}}));
  } else {
    seen.notes.push_back(say("tried.not-counted"));
  }
}

}  // namespace

StageResult try_case(const StageContext& context) {
  const bool profiles = context.options.extra == Extra::profile;
  const course::Assignment& lab = context.assignment();
  course::Case test_case{.shape = context.options.shape.value_or(course::Shape{}),
                         .size = course::SizeClass::large,
                         .origin = "The test case"};
  if (!context.options.shape) {
    const course::Case* timed = profiles ? context.lab.timed_case() : nullptr;
    test_case.shape = timed != nullptr ? timed->shape : lab.example_case().shape;
  }
  if (!profiles && lab.picture && test_case.shape == lab.picture->drawn.shape)
    return take_picture(context);

  context.host().progress("Running your solution");
  StageResult seen;
  const execution::CaseRun run = run_and_show(context, test_case, seen);
  if (!profiles || !run.step.succeeded() || !seen.tried) return seen;
  context.host().progress("Profiling your solution");
  if (run_profiler(context, test_case, *seen.tried, seen.notes)) return seen;
  seen.tried->files.clear();
  if (context.backend().has(course::Checker::simulator)) {
    count_on_simulator(context, test_case, seen);
  } else {
    seen.notes.push_back(say("tried.no-profiler", {{"backend", context.backend().title}}));
  }
  return seen;
}

}  // namespace gpulab::stages
