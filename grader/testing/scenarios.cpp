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
    : platform_(workshop_, small_course().backend("cuda"), device, 2),
      loose_(submission::gather_sources(sources_at(programs_folder() / name), {})),
      flags_(flags +
             " -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -Xptxas "
             "--suppress-stack-size-warning -Xnvlink --suppress-stack-size-warning") {}

std::vector<std::string> Scenarios::names() const {
  std::vector<std::string> found;
  for (const auto& [file, content] : loose_.files) {
    for (const std::string& line : lines_of(content)) {
      if (line.starts_with("SCENARIO(")) found.push_back(split(line, "()").at(1));
    }
  }
  return found;
}

trial::Build Scenarios::build(trial::Flavour flavour) const {
  const std::string key = protocol::encode(loose_.files) +
                          protocol::encode(platform_.compile_flags(flavour)) + flags_ +
                          platform_.compiler().version();
  return {trial::Program{workshop_.cached(key,
                                          [&] {
                                            trial::Build built = trial::build_whole(
                                                platform_, loose_, flavour, flags_);
                                            if (!built.program) throw GraderError(built.log);
                                            return std::move(built.program->files);
                                          }),
                         flavour}};
}

trial::Builds Scenarios::both_builds() const {
  return trial::build_both(workshop_, true, [&](trial::Flavour flavour) { return build(flavour); });
}

trial::Attempt Scenarios::run(const trial::Build& built,
                              const std::vector<std::string>& arguments) const {
  const bool simulated = platform_.is_simulated();
  return trial::run_whole(platform_, built.program.value_or(trial::Program{}),
                          {.arguments = arguments,
                           .plan = {.simulation = {.checks = simulated,
                                                   .counts = simulated,
                                                   .strain = simulated,
                                                   .block_budget = 100'000'000}},
                           .budget = {300, 900, 64U << 20U}});
}

grading::Audit Scenarios::audit(const trial::Builds& builds,
                                const std::vector<std::string>& arguments,
                                const grading::AuditOptions& options) const {
  return grading::audit(platform_, loose_.files, builds,
                        submission::Surroundings(arguments, {}, submission::Neighbours::left_out),
                        options);
}

std::string Scenarios::text_at(const grading::SourceLine& line) const {
  return lines_of(loose_.files.at(line.file)).at(static_cast<std::size_t>(line.line - 1));
}

}  // namespace gpulab::testing
