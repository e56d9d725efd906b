#include "course/assignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "course/generated.hpp"
#include "course/manifest_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::course {
namespace {

constexpr Range seconds_range{0.1, 3600};
constexpr Range instructions_range{1e4, 1e11};

Shape checked_shape(const Element& element, const std::string& text) {
  try {
    return Shape(text);
  } catch (const std::invalid_argument& error) {
    element.reject(error.what(), R"(write it like shape="n=1024,keys=uniform")", "shape");
  }
}

Limits read_limits(const Element& element) {
  element.allow(
      "build-seconds setup-seconds small-seconds medium-seconds large-seconds memory-mib disk-mib "
      "output-kib threads cores small-instructions medium-instructions large-instructions "
      "oclgrind-kib");
  Limits limits;
  const auto read = [&](const char* name, Range range, double& value) {
    value = element.number(name, range, value);
  };
  read("build-seconds", seconds_range, limits.build_seconds);
  read("setup-seconds", seconds_range, limits.setup_seconds);
  read("small-seconds", seconds_range, limits.call_seconds[0]);
  read("medium-seconds", seconds_range, limits.call_seconds[1]);
  read("large-seconds", seconds_range, limits.call_seconds[2]);
  std::size_t size = 0;
  for (const char* name : {"small-instructions", "medium-instructions", "large-instructions"}) {
    read(name, instructions_range, limits.call_instructions.at(size));
    read(name, instructions_range, limits.most_call_instructions.at(size++));
  }
  read("oclgrind-kib", {1, 1e6}, limits.oclgrind_kib);
  read("memory-mib", {64, 1e6}, limits.memory_mib);
  read("disk-mib", {64, 1e5}, limits.disk_mib);
  read("output-kib", {1, 16384}, limits.output_kib);
  read("threads", {16, 65536}, limits.threads);
  read("cores", {1, 1024}, limits.cores);
  return limits;
}

// A <case> has a shape, or else lists folders of data, and stands for a case for each.
std::vector<Shape> shapes_of(const Element& element, const Element& group) {
  if (!element.has("data")) {
    const Shape own = read_shape(element);
    if (!group.has("function")) return {own};
    return {checked_shape(
        element, fmt::format("{}={},{}", function_parameter, group.text("function"), own.text()))};
  }
  std::vector<Shape> shapes;
  for (const std::string& folder :
       split(element.allow("data size secret trivial only-on").text("data")))
    shapes.push_back(checked_shape(element, fmt::format("{}={}", data_parameter, folder)));
  if (shapes.empty())
    element.reject("data names no folder", R"(write it like data="0 1 2")", "data");
  return shapes;
}

void read_group(const Element& group, Assignment& assignment) {
  const std::string name = group.allow("name title marks function", "case").identifier("name");
  if (std::ranges::count(assignment.rubric.groups, name, &Rubric::Group::name) > 0) {
    group.reject("there is already a group called " + name, "rename one, or merge them");
  }
  assignment.rubric.groups.push_back(
      {name, group.text("title", name), group.number("marks", marks_range)});

  // A group may be all trivial, as a first step of a lab. Otherwise a trivial case is not enough.
  const bool is_all_trivial = std::ranges::all_of(
      group.all("case"), [](const Element& element) { return element.flag("trivial"); });
  bool has_public_case = false;
  for (const Element& element : group.all("case")) {
    for (Shape& shape : shapes_of(element.allow("shape data size secret trivial only-on"), group)) {
      Case& added = assignment.cases.emplace_back(
          Case{std::move(shape), name, element.one_of<SizeClass>("size", "small"),
               element.flag("secret"), element.flag("trivial"), element.origin()});
      if (element.has("only-on")) added.only_on = element.one_of<DeviceKind>("only-on");
      has_public_case |= !added.secret && (is_all_trivial || !added.trivial) && !added.only_on;
    }
  }
  if (!has_public_case) {
    group.reject(fmt::format("group {} has no case that students can check", name),
                 "add a <case> that is neither secret nor trivial, and runs on any device");
  }
}

void read_safety(const Element& safety, Rubric& rubric) {
  rubric.safety_marks =
      safety.allow("marks default-deduction", "deduct").number("marks", marks_range);
  rubric.default_deduction =
      safety.number("default-deduction", {0, rubric.safety_marks}, rubric.safety_marks);
  std::string codes;
  for (const FindingKind& kind : finding_kinds) {
    if (kind.can_cost_safety_marks) codes += fmt::format("{} ", kind.name);
  }
  for (const Element& deduct : safety.all("deduct")) {
    (void)deduct.allow("code marks").choice("code", codes);
    const auto code = deduct.one_of<FindingCode>("code");
    if (!rubric.deductions.emplace(code, deduct.number("marks", {0, rubric.safety_marks})).second) {
      deduct.reject(name_of(code) + " already has a deduction", "remove one of the two");
    }
  }
}

// Call this after the groups and the <require> elements have been read.
Rubric::Milestone read_milestone(const Element& element, const Rubric& rubric) {
  element.allow("title groups rules sections");
  const auto listed = [&](const char* attribute, const std::string& choices) {
    std::vector<std::string> names = split(element.text(attribute, ""));
    for (std::string& name : names)
      name = split(choices).at(element.choice_of(name, attribute, choices));
    return names;
  };
  std::string groups;
  for (const Rubric::Group& group : rubric.groups) groups += group.name + " ";
  std::string rules;
  for (const auto& [code, marks] : rubric.penalties) rules += code + " ";

  Rubric::Milestone milestone{element.text("title"), listed("groups", groups),
                              listed("rules", rules)};
  for (const std::string& name : listed("sections", "error_handling safety performance")) {
    milestone.sections.push_back(from_name<Stage>(name).value_or(Stage::safety));
  }
  if (milestone.groups.empty() && milestone.rules.empty() && milestone.sections.empty()) {
    element.reject("<milestone> lists nothing to check",
                   R"(add groups="…", rules="…" or sections="…")");
  }
  return milestone;
}

}  // namespace

Shape read_shape(const Element& element) { return checked_shape(element, element.text("shape")); }

Case read_large_case(const Element& element) {
  return {.shape = read_shape(element), .size = SizeClass::large, .origin = element.origin()};
}

Shape::Shape(std::string_view text) {
  const std::vector<std::string> pairs = split(text, ", \t\r\n");
  if (pairs.empty()) throw std::invalid_argument("the shape is empty");
  for (const std::string& pair : pairs) {
    const std::vector<std::string> parts = split(pair, "=");
    if (parts.size() != 2) {
      throw std::invalid_argument(fmt::format("\"{}\" in the shape is not name=value", pair));
    }
    if (!values_.emplace(parts[0], parts[1]).second) {
      throw std::invalid_argument(fmt::format("the shape gives {} twice", parts[0]));
    }
  }
  text_ = fmt::format("{}", fmt::join(pairs, ","));
}

const Reference* ReferenceSet::find(std::string_view name) const {
  const auto found = std::ranges::find(references, name, &Reference::name);
  return found != references.end() ? &*found : nullptr;
}

const RecordedTime* ReferenceSet::record_of(Role role, DeviceKind device) const {
  const auto found = std::ranges::find_if(
      recorded, [&](const RecordedTime& one) { return one.role == role && one.device == device; });
  return found != recorded.end() ? &*found : nullptr;
}

std::vector<Role> ReferenceSet::timed_roles() const {
  std::vector<Role> roles{Role::handout, Role::naive};
  if (std::ranges::count(references, Role::tuned, &Reference::role) > 0 ||
      std::ranges::count(recorded, Role::tuned, &RecordedTime::role) > 0) {
    roles.push_back(Role::tuned);
  }
  return roles;
}

FileSet Assignment::read_template(const std::string& backend) const {
  const fs::path place = course_root() / "templates" / id / backend;
  return fs::is_directory(place) ? variant.apply(read_folder(place)) : FileSet{};
}

FileSet Assignment::read_harness() const {
  FileSet files;
  for (const Harness& harness : harnesses) files.merge(read_folder(harness.folder));
  return variant.apply(std::move(files));
}

FileSet Assignment::read_student_files() const {
  FileSet files = read_harness();
  for (const fs::path& file : student_files) {
    files.emplace(file.filename(), generated.contains(file) ? generated.at(file)
                                                            : variant.apply(file, read_file(file)));
  }
  return files;
}

const Case& Assignment::example_case() const {
  if (picture) return picture->drawn;
  return *std::ranges::min_element(
      cases, {}, [](const Case& one) { return std::pair(one.secret, one.trivial); });
}

FileRules Assignment::file_rules() const {
  FileRules rules{read_student_files(), program.has_value()};
  if (!main_for_device.empty()) rules.replacements["main.cpp"] = main_for_device;
  for (const ReferenceSet& one : reference_sets) {
    for (const auto& [name, content] : rules.provided) {
      const fs::path file = course_root() / "templates" / id / one.backend / name;
      if (fs::exists(file)) rules.replacements[file] = variant.apply(file, read_file(file));
    }
  }
  return rules;
}

std::vector<std::string> Assignment::backend_names() const {
  std::vector<std::string> names(reference_sets.size());
  std::ranges::transform(reference_sets, names.begin(), &ReferenceSet::backend);
  return names;
}

const ReferenceSet* Assignment::reference_set(std::string_view backend) const {
  const auto found = std::ranges::find(reference_sets, backend, &ReferenceSet::backend);
  return found != reference_sets.end() ? &*found : nullptr;
}

const TimedCase* Assignment::timed_on(std::string_view backend, DeviceKind device) const {
  const TimedCase* for_any = nullptr;
  for (const TimedCase& candidate : timed_cases) {
    if (candidate.device != device) continue;
    if (candidate.backend == backend) return &candidate;
    if (candidate.backend.empty()) for_any = &candidate;
  }
  return for_any;
}

const Case* Assignment::timed_case(std::string_view backend, DeviceKind device) const {
  const TimedCase* found = timed_on(backend, device);
  return found != nullptr ? &found->timed : nullptr;
}

void require_references(const Assignment& assignment) {
  if (std::ranges::none_of(assignment.reference_sets, &ReferenceSet::released)) return;
  throw UsageError(fmt::format(
      "This {} is a release for students, with no references and no secret cases. Use `gpulab "
      "check`, or give the staff's own course to --course.",
      assignment.id));
}

Assignment load_assignment(const fs::path& course, const std::string& id,
                           const std::vector<Backend>& backends) {
  Assignment assignment{.id = id, .folder = course / "assignments" / id};
  const Element root = Element::load(assignment.folder / "assignment.xml", "assignment");
  root.allow("format title xmlns:xsi xsi:noNamespaceSchemaLocation",
             "code function program limits tolerance correctness technique error-handling safety "
             "performance "
             "milestone picture backend harness parameter syllabus");
  (void)root.choice("format", "1");
  assignment.title = root.text("title");
  assignment.variant = Variant(root, assignment.folder);
  if (const auto syllabus = root.at_most_one("syllabus")) {
    assignment.syllabus = {
        static_cast<int>(syllabus->allow("week teaches needs").number("week", {1, 99})),
        fmt::format("{}", fmt::join(split(syllabus->text("teaches")), " ")),
        split(syllabus->text("needs", ""))};
  }
  std::string backend_names;
  for (const Backend& backend : backends) backend_names += backend.name + " ";

  if (const auto limits = root.at_most_one("limits")) assignment.limits = read_limits(*limits);
  for (const Element& tolerance : root.all("tolerance")) {
    assignment.tolerances[tolerance.allow("name value").identifier("name")] =
        tolerance.number("value", {0, 1e30});
  }

  const Element correctness = root.one("correctness");
  for (const Element& group : correctness.allow("", "group").all("group")) {
    read_group(group, assignment);
  }
  if (assignment.cases.empty()) {
    correctness.reject("there are no cases", "add a <group> with a <case> in it");
  }

  read_code(root, assignment);
  if (const auto technique = root.at_most_one("technique")) read_technique(*technique, assignment);
  if (const auto errors = root.at_most_one("error-handling")) {
    assignment.fault_classes = read_fault_classes(errors->allow("marks classes silent-share"));
    assignment.rubric.error_handling_marks = errors->number("marks", marks_range);
    assignment.rubric.silent_share =
        errors->number("silent-share", {0, 1}, assignment.rubric.silent_share);
  }
  if (const auto safety = root.at_most_one("safety")) read_safety(*safety, assignment.rubric);
  if (const auto performance = root.at_most_one("performance")) {
    read_performance(*performance, backend_names, assignment);
    if (performance->has("one-core")) {
      assignment.one_core = listed_sources(*performance, "one-core", assignment.folder).front();
    }
  }

  for (const Element& milestone : root.all("milestone")) {
    assignment.rubric.milestones.push_back(read_milestone(milestone, assignment.rubric));
  }
  if (const auto picture = root.at_most_one("picture")) {
    assignment.picture = {
        picture->existing(assignment.folder, picture->allow("page shape").text("page")),
        read_large_case(*picture)};
  }

  for (const Element& element : root.all("backend")) {
    const Backend& backend = backends.at(
        element
            .allow("name link architecture template-marks released", "rung baseline style recorded")
            .choice("name", backend_names));
    assignment.reference_sets.push_back(
        read_reference_set(element, backend, course / "reference" / id, assignment));
  }
  if (assignment.reference_sets.empty()) {
    root.reject("no back end is accepted", R"(add <backend name="cuda"> with its rungs)");
  }
  assignment.canonical_text =
      root.canonical_text(
          "title marks silent-share default-deduction deduct naive-share handout-slack "
          "zero-at-naive advice sweep scaling one-core least-kernel-share template-marks picture "
          "milestone baseline style syllabus xmlns:xsi "
          "xsi:noNamespaceSchemaLocation") +
      (assignment.rubric.performance_marks > 0 ? "timed" : "") +
      (assignment.rubric.deductions.contains(FindingCode::refused_launch) ? "refused-launch" : "");
  return assignment;
}

}  // namespace gpulab::course
