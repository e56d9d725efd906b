// Reads a manifest's <backend>.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "course/manifest_parts.hpp"
#include "support/text.hpp"

namespace gpulab::course {
namespace {

void read_references(const Element& element, const fs::path& references,
                     ReferenceSet& reference_set) {
  using enum Role;
  for (const auto& [role, tag] :
       {std::pair{other_rung, "rung"}, {baseline, "baseline"}, {style, "style"}}) {
    for (const Element& listed : element.all(tag)) {
      const char* others = role == style ? "name folder plain" : "name folder";
      const std::string name =
          listed.allow(role == baseline ? "name folder link only-on" : others).identifier("name");
      if (reference_set.find(name) != nullptr) {
        listed.reject(name + " is listed twice", "remove or rename one");
      }
      Reference& added = reference_set.references.emplace_back(Reference{
          name,
          listed.existing(references, listed.text("folder", reference_set.backend + "/" + name)),
          role, listed.text("link", "")});
      if (const auto named = from_name<Role>(name); role == other_rung && named && *named <= tuned)
        added.role = *named;
      added.is_plain = listed.flag("plain");
      if (listed.has("only-on")) {
        added.only_on = listed.one_of<DeviceKind>("only-on");
      }
    }
  }
  for (const Role role : {naive, handout}) {
    if (std::ranges::count(reference_set.references, role, &Reference::role) == 0) {
      const std::string name = name_of(role);
      element.reject(fmt::format("{} has no {} rung", reference_set.backend, name),
                     fmt::format(R"(add <rung name="{}"/>)", name));
    }
  }
}

void read_records(const Element& element, bool is_timed, ReferenceSet& reference_set) {
  for (const Element& record : element.all("recorded")) {
    record.allow("rung device device-name peak-flops seconds kernel-seconds copy-seconds");
    reference_set.recorded.push_back(
        {record.one_of<Role>("rung"), record.one_of<DeviceKind>("device"),
         record.text("device-name"), record.number("peak-flops", {0, 1e30}),
         record.number("seconds", {1e-9, 1e6}), record.number("kernel-seconds", {0, 1e6}),
         record.number("copy-seconds", {0, 1e6})});
  }
  const auto has_both_rungs = [&](const RecordedTime& one) {
    return reference_set.record_of(Role::naive, one.device) != nullptr &&
           reference_set.record_of(Role::handout, one.device) != nullptr;
  };
  if (is_timed && (reference_set.recorded.empty() ||
                   !std::ranges::all_of(reference_set.recorded, has_both_rungs))) {
    element.reject("the rungs' recorded times are missing", "get the course's release again");
  }
}

}  // namespace

ReferenceSet read_reference_set(const Element& element, const Backend& backend,
                                const fs::path& references, const Assignment& assignment) {
  if (assignment.reference_set(backend.name) != nullptr) {
    element.reject(backend.name + " is listed twice", "merge the two");
  }
  if (assignment.program && backend.needs_driver) {
    element.reject(backend.name + " cannot run a whole program",
                   "make the lab a function, or use another back end");
  }
  ReferenceSet reference_set{.backend = backend.name,
                             .link_flags = element.text("link", ""),
                             .architecture = backend.architecture,
                             .template_marks = element.number("template-marks", marks_range, 0),
                             .released = element.flag("released")};
  if (element.has("architecture")) {
    const std::optional<std::string> named = architecture_named(element.text("architecture"));
    if (!named || backend.architecture.empty()) {
      element.reject(named ? backend.name + " has no architectures to choose from"
                           : "the architecture is not understood",
                     named ? "remove the attribute" : R"(write it like architecture="sm_80")");
    }
    reference_set.architecture = named.value_or("");
  }
  if (reference_set.released) {
    read_records(element, assignment.rubric.performance_marks > 0, reference_set);
  } else {
    read_references(element, references, reference_set);
  }
  for (const Backend::Device& device : backend.devices) {
    if (assignment.rubric.performance_marks == 0 ||
        assignment.timed_case(backend.name, device.kind) != nullptr) {
      continue;
    }
    element.reject(fmt::format("{} runs on a {}, for which no case is timed", backend.name,
                               name_of(device.kind)),
                   fmt::format(R"(add <timed device="{}" shape="…"/> to <performance>)",
                               name_of(device.kind)));
  }
  return reference_set;
}

}  // namespace gpulab::course
