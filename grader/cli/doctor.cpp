// gpulab doctor
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

void say(const Invocation& invocation, bool works, const std::string& subject,
         const std::string& text) {
  const report::Style& style = invocation.style();
  constexpr std::size_t column = 24;
  invocation.print(fmt::format("{}  {:<14} {}",
                               works ? style.good("ok     ") : style.bad("missing"), subject,
                               report::indented(text, column).substr(column)));
}

// Builds and runs a program on each kind of device. True if one of them works.
bool try_backend(const Invocation& invocation, const trial::Workshop& workshop,
                 const course::Backend& backend) {
  bool usable = false;
  for (const course::Backend::Device& device : backend.devices) {
    std::string subject = backend.title;
    try {
      const trial::Platform platform(workshop, backend, device.kind, workshop.jobs);
      if (&device == backend.devices.data()) {
        say(invocation, true, subject, platform.compiler().version());
      }
      subject += " " + name_of(device.kind);
      platform.try_device();
      say(invocation, true, subject, platform.device().name);
      usable = true;
    } catch (const GraderError& error) {
      say(invocation, false, subject, error.what());
      if (subject == backend.title) break;  // With no compiler, no device can be tried.
    }
  }
  return usable;
}

}  // namespace

Exit doctor(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const auto problem =
      trial::open_workshop(invocation.kit(), course.root(), sandbox::Isolation::bubblewrap)
          .sandbox.problem();
  say(invocation, !problem, "sandbox", problem.value_or("bubblewrap"));

  trial::Workshop workshop = invocation.workshop(Code::own);
  workshop.progress = [](std::string_view) {};
  const auto only = invocation.option("backend");
  std::vector<std::string> usable;
  for (const course::Backend& backend : course.backends()) {
    if ((!only || &course.backend(*only) == &backend) &&
        try_backend(invocation, workshop, backend)) {
      usable.push_back(backend.title);
    }
  }
  if (usable.empty()) throw GraderError("No back end can run on this machine.");
  invocation.print(fmt::format("\nThis machine can {} {}.\n",
                               problem ? "check, but not grade," : "check and grade",
                               fmt::join(usable, ", ")));
  return Exit::done;
}

}  // namespace gpulab::cli
