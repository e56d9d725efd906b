#include "jobs/key.hpp"

#include <fmt/format.h>

#include "execution/instruments.hpp"
#include "protocol/wire.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::jobs {
namespace {

std::string short_digest(std::string_view bytes) { return digest(bytes).substr(0, 24); }

std::string describe_backend(const course::Assignment& assignment, const course::Backend& backend) {
  std::string parts = backend.name + backend.canonical_text;
  // A fault on one of the template's lines may be excused.
  if (!assignment.harnesses.empty())
    parts += protocol::encode(assignment.read_template(backend.name));
  if (backend.hooks) parts += protocol::encode(execution::with_headers(*backend.hooks));
  for (const course::Reference& reference : assignment.reference_set(backend.name)->references) {
    if (reference.role <= course::Role::tuned)
      parts += submission::read_reference(reference, assignment).hash();
  }
  return parts;
}

}  // namespace

std::string Key::name() const {
  return submission + "-" + digest(assignment + secret + grader + device).substr(0, 16);
}

std::string key_of(const submission::Submission& submission) {
  std::string note = submission.problem.value_or("");
  for (const std::string& file : submission.unread) note += "\n" + file;
  return note.empty() ? submission.hash().substr(0, 24) : short_digest(submission.hash() + note);
}

model::GradeOptions options_for(const course::Backend* backend, model::GradeOptions options) {
  if (backend != nullptr && options.device && !backend->runs_on(*options.device))
    options.device.reset();
  return options;
}

KeyMaker::KeyMaker(execution::LabBuilders& builders, model::GradeOptions options, Place place)
    : builders_(&builders),
      options_(std::move(options)),
      place_(place),
      common_{
          .assignment = short_digest(execution::digest_of_problems(builders.assignment()) +
                                     options_.backend.value_or("")),
          .secret = short_digest(protocol::encode(options_.secret_seeds.value_or(model::Seeds{}))),
          .grader = fmt::format("rules {}", grading_rules_version)} {}

std::string KeyMaker::describe_device(const course::Backend& backend) const {
  const auto wanted = options_for(&backend, options_).device;
  if (place_ == Place::cluster) return "cluster " + (wanted ? name_of(*wanted) : "");
  try {
    const execution::Toolchain& toolchain = builders_->for_backend(backend, wanted).toolchain();
    const course::DeviceTraits traits = toolchain.device().traits();
    std::set<std::string> names;
    for (const model::Device& device : toolchain.devices())
      names.insert(name_of(device.kind) + device.name);
    if (!traits.has_clock) names.insert(course::to_xml(backend.simulated));
    return fmt::format("{} {} {}", fmt::join(names, " "),
                       traits.uses_host_cores ? toolchain.cores() : 0,
                       toolchain.compiler().version());
  } catch (const GraderError&) {
    return "none";  // Each grading will say why.
  }
}

Key KeyMaker::key_for(const std::string& submission, const course::Backend* backend) {
  if (backend != nullptr && !by_backend_.contains(backend->name)) {
    std::string device = describe_device(*backend);
    for (const course::Checker checker : execution::installed_checkers(*backend))
      device += " " + name_of(checker);
    Key& made = by_backend_[backend->name] = common_;
    made.assignment =
        short_digest(common_.assignment + describe_backend(builders_->assignment(), *backend));
    made.device = short_digest(device);
  }
  Key key = backend != nullptr ? by_backend_.at(backend->name) : common_;
  key.submission = submission;
  return key;
}

}  // namespace gpulab::jobs
