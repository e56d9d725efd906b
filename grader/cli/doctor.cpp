// gpulab doctor
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "model/json.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

struct DoctorCheck {
  std::string subject;
  bool works = false;
  std::string text;
};

using Say = std::function<void(const DoctorCheck&)>;

// Builds and runs a program on each kind of device. True if one of them works.
bool try_backend(const execution::HostContext& host, const course::Backend& backend,
                 std::optional<course::DeviceKind> only, const Say& say) {
  bool compiles = false;
  bool usable = false;
  for (const course::Backend::Device& device : backend.devices) {
    if (only && device.kind != *only) continue;
    const std::string subject = backend.title + " " + name_of(device.kind);
    try {
      const execution::Toolchain toolchain(host, backend, device.kind, host.jobs);
      if (!std::exchange(compiles, true))
        say({backend.title, true, toolchain.compiler().version()});
      toolchain.try_device();
      say({subject, true, toolchain.device().name});
      usable = true;
    } catch (const GraderError& error) {
      say({compiles ? subject : backend.title, false, error.what()});
      if (!compiles) break;
    }
  }
  for (const course::Checker checker : backend.checkers) {
    if (!compiles || std::ranges::count(execution::installed_checkers(backend), checker) > 0)
      continue;
    say({name_of(checker), false,
         fmt::format("Without it, the marks for the safety of {} code are not examined.\n  "
                     "To fix it: sudo apt-get install {}",
                     backend.title, package_of(checker))});
  }
  return usable;
}

}  // namespace

Exit doctor(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const model::GradeOptions options = invocation.grading_options();
  model::Json checks = model::Json::array();
  const Say say = [&](const DoctorCheck& check) {
    constexpr std::size_t column = 28;
    const report::Style& style = invocation.style();
    invocation.print(
        fmt::format("{}  {:<18} {}", check.works ? style.good("ok     ") : style.bad("missing"),
                    check.subject, report::indented(check.text, column).substr(column)));
    checks.push_back({{"subject", check.subject}, {"works", check.works}, {"text", check.text}});
  };

  const execution::HostContext host = invocation.scheduler(Code::own).host();
  invocation.hide_progress();
  const sandbox::Isolation isolation = sandbox::is_container(host.sandbox.isolation())
                                           ? host.sandbox.isolation()
                                           : sandbox::Isolation::bubblewrap;
  const auto problem =
      sandbox::Sandbox(isolation, invocation.installation().supervisor(), {}).problem();
  say({"sandbox", !problem, problem.value_or(name_of(isolation))});
  if (const auto& cgroup = host.sandbox.cgroup()) {
    const std::vector<std::string> controllers = sandbox::controllers_below(*cgroup);
    say({"cgroup", !controllers.empty(),
         controllers.empty() ? "A cgroup is delegated, but with none of cpuset, memory and pids."
                             : fmt::format("{}", fmt::join(controllers, ", "))});
  }

  std::vector<std::string> usable;
  for (const course::Backend& backend : course.backends()) {
    if (options.backend && &course.backend(*options.backend) != &backend) continue;
    if (try_backend(host, backend, options.device, say)) usable.push_back(backend.title);
  }
  if (const auto file = invocation.option("json"))
    write_file(*file, model::dump({{"format", 1}, {"checks", checks}}));
  if (usable.empty()) throw GraderError("None of these can run on this machine.");
  invocation.print(fmt::format("\nThis machine can {} {}.\n",
                               problem ? "check, but not grade," : "check and grade",
                               fmt::join(usable, ", ")));
  return Exit::done;
}

}  // namespace gpulab::cli
