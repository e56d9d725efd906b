#include "testing/scenarios.hpp"

#include "protocol/wire.hpp"
#include "support/errors.hpp"

namespace gpulab::testing {
namespace {

std::vector<std::string> sources_at(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<std::string> sources;
  for (const auto& [name, content] : read_folder(path)) {
    if (name.ends_with(".cu")) sources.push_back(path / name);
  }
  return sources;
}

}  // namespace

Scenarios::Scenarios(const std::string& name, const std::string& flags, course::DeviceKind device)
    : toolchain_(host_, small_course().backend("cuda"), device, 2),
      standalone_(submission::gather_sources(sources_at(programs_folder() / name), {})),
      flags_(flags +
             " -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -Xptxas "
             "--suppress-stack-size-warning -Xnvlink --suppress-stack-size-warning") {}

std::vector<std::string> Scenarios::names() const {
  std::vector<std::string> found;
  for (const auto& [file, content] : standalone_.files) {
    for (const std::string& line : lines_of(content)) {
      if (line.starts_with("SCENARIO(")) found.push_back(split(line, "()").at(1));
    }
  }
  return found;
}

execution::Build Scenarios::build(execution::BuildType build_type) const {
  const std::string key =
      protocol::encode(standalone_.files) +
      protocol::encode(toolchain_.compile_flags(build_type, standalone_.files)) + flags_ +
      toolchain_.compiler().version();
  return {execution::Program{host_.cached(key,
                                          [&] {
                                            execution::Build built = execution::build_standalone(
                                                toolchain_, standalone_, build_type, flags_);
                                            if (!built.program) throw GraderError(built.log);
                                            return std::move(built.program->files);
                                          }),
                             build_type}};
}

execution::Builds Scenarios::both_builds() const {
  return execution::build_all(host_, {execution::BuildType::debug},
                              [&](execution::BuildType build_type) { return build(build_type); });
}

execution::CaseRun Scenarios::run(const execution::Build& built,
                                  const std::vector<std::string>& arguments) const {
  const bool simulated = toolchain_.is_simulated();
  return execution::run_standalone(toolchain_, built.program.value_or(execution::Program{}),
                                   {.arguments = arguments,
                                    .plan = {.simulation = {.checks = simulated,
                                                            .counts = simulated,
                                                            .demand = simulated,
                                                            .block_budget = 100'000'000,
                                                            .threads = 2}},
                                    .budget = {300, 900, 64U << 20U}});
}

model::StandaloneCheck Scenarios::audit(const execution::Builds& builds,
                                        const std::vector<std::string>& arguments,
                                        const stages::StandaloneOptions& options) const {
  return stages::check_standalone(
      toolchain_, standalone_, builds,
      submission::WorkingFolder(arguments, {}, submission::Neighbours::left_out), options);
}

std::string Scenarios::text_at(const model::SourceLine& line) const {
  return lines_of(standalone_.files.at(line.file)).at(static_cast<std::size_t>(line.line - 1));
}

}  // namespace gpulab::testing
