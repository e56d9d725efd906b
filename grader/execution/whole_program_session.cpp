#include "execution/whole_program_session.hpp"

#include <charconv>

#include "protocol/channel.hpp"
#include "support/text.hpp"

namespace gpulab::execution {
namespace {

constexpr const char* standard_output = "stdout";

std::string take(FileSet& files, const std::string& name) {
  auto file = files.extract(name);
  return file ? std::move(file.mapped()) : "";
}

bool reads_as_complaint(std::string_view printed) {
  const std::string start = lower_case(std::string(printed.substr(0, 4096)));
  return contains(start, "error") || contains(start, "fail");
}

// If stdout is the answer, the log has only stderr. After an injected fault, the log has what was
// written to both since the fault.
void keep_what_followed_fault(RunLog& log, std::string_view answer) {
  const protocol::Event* fault = find_event(log.trace, protocol::EventKind::fault);
  if (fault == nullptr) return;
  std::size_t before = 0;
  std::from_chars(fault->text.data(), fault->text.data() + fault->text.size(), before);
  log.output.erase(0, before);
  answer.remove_prefix(std::min<std::size_t>(fault->value, answer.size()));
  log.output += answer.substr(0, 4096);
  log.output_offset = fault->value;
}

}  // namespace

void WholeProgramSession::load(const plugin::Problem& problem) {
  inputs_.clear();
  for (const auto& [name, array] : problem.inputs) {
    inputs_[name].assign(array.as<char>().begin(), array.as<char>().end());
  }
  output_bytes_ = problem.output_bytes;
}

StepOutcome WholeProgramSession::call(course::SizeClass size) {
  StepOutcome step{.budget = allow(size), .is_whole_run = true};
  sandbox::Command run = command();
  protocol::Job& job = run.job;
  job.limits.budget = backstop();
  if (const auto& program = builder().assignment().program) {
    job.arguments.insert(job.arguments.end(), program->arguments.begin(), program->arguments.end());
  }
  append(job.arguments, take(inputs_, "arguments"));
  const Descriptor input = memory_file(take(inputs_, "stdin"));
  for (auto& [name, content] : inputs_) job.files[name] = std::move(content);
  for (const auto& [name, most] : output_bytes_) job.collect.push_back(name);

  const Descriptor trace = memory_log();
  const Descriptor answer = memory_log();
  run.descriptors.insert({{STDIN_FILENO, input.get()}, {protocol::trace_descriptor, trace.get()}});
  const bool prints_answer = output_bytes_.contains(standard_output);
  if (prints_answer) {
    run.descriptors[STDOUT_FILENO] = answer.get();
    job.limits.budget.output_bytes += output_bytes_.at(standard_output);
    step.budget.output_bytes = job.limits.budget.output_bytes;
  }

  sandbox::Outcome outcome = builder().host().sandbox.run(run);
  step.seconds = outcome.seconds;
  if (!outcome.ending.succeeded()) step.ending = as_stated(outcome.ending);
  log_ = {0, std::move(outcome.output), read_trace(trace.get(), 0)};
  keep_what_was_held();

  std::string& printed = outcome.files[standard_output];
  printed = protocol::read_from(answer.get(), 0, job.limits.budget.output_bytes);
  if (prints_answer) keep_what_followed_fault(log_, printed);
  const bool complains = reads_as_complaint(printed);
  if (!take_outputs(outcome.files) && !step.ending) step.ending = {protocol::Cause::disk_limit};
  step.gave_answer = !complains && std::ranges::any_of(outputs_, [](const auto& output) {
    return !output.second.bytes().empty();
  });

  std::erase_if(outcome.files,
                [](const auto& file) { return !file.first.starts_with(kernel_cache_folder); });
  if (builder().backend().keeps_cache || is_profiled()) {
    kernels_ = outcome.files;
    replace_kernel_cache(command().job.files, std::move(outcome.files));
  }
  return step;
}

bool WholeProgramSession::take_outputs(FileSet& files) {
  outputs_.clear();
  bool fits = true;
  for (const auto& [name, most] : output_bytes_) {
    const std::string content = take(files, name);
    // Output that is only a little too long is reported as a wrong answer, which says more. The
    // supervisor limits stdout.
    const double allowed =
        static_cast<double>(most) + (1024 * builder().assignment().limits.output_kib);
    fits = fits && (name == standard_output || static_cast<double>(content.size()) <= allowed);
    outputs_[name] = protocol::Array(std::as_bytes(std::span(content)));
  }
  return fits;
}

void WholeProgramSession::keep_what_was_held() {
  all_finished_ = all_finished_ && find_event(log_.trace, protocol::EventKind::finished) != nullptr;
  for (const protocol::Event& event : log_.trace) {
    if (event.kind == protocol::EventKind::leak) leaks_[event.site] = event;
  }
}

StepOutcome WholeProgramSession::teardown() {
  log_ = {};
  for (const auto& [site, leak] : leaks_) log_.trace.push_back(leak);
  if (all_finished_) log_.trace.push_back({protocol::EventKind::finished});
  return {.ending = protocol::Ending{}, .is_whole_run = true};
}

bool WholeProgramSession::holds(const protocol::Arrays& outputs) const {
  return std::ranges::equal(outputs, outputs_, [](const auto& one, const auto& other) {
    return std::ranges::equal(one.second.bytes(), other.second.bytes());
  });
}

}  // namespace gpulab::execution
