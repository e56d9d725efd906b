#include "model/json.hpp"

#include "model/json_fields.hpp"
#include "support/hash.hpp"

namespace gpulab::model {

// Fields::convert() finds these by their first argument, so they cannot be in an unnamed namespace.

void describe(Fields& fields, Message& message) {
  Json& node = fields.node();
  if (fields.is_reading() ? node.is_number() : message.number.has_value()) {
    fields.convert(message.number);
  } else if (fields.is_reading() ? node.is_string() : message.key.empty()) {
    fields.convert(message.text);
  } else {
    std::map<std::string, Message> facts;
    for (Fact& fact : std::exchange(message.facts, {})) facts[fact.name] = std::move(fact.value);
    fields("say", message.key);
    fields("facts", facts);
    for (auto& [name, value] : facts) message.set(name, std::move(value));
  }
}

// As text, because many readers of JSON keep only 53 bits of a number.
void describe(Fields& fields, plugin::Seed& seed) {
  std::string digits = std::to_string(static_cast<std::uint64_t>(seed));
  fields.convert(digits);
  seed = plugin::Seed{std::stoull(digits)};
}

void describe(Fields& fields, course::Shape& shape) {
  std::string text = shape.text();
  fields.convert(text);
  if (!text.empty()) shape = course::Shape(text);
}

void describe(Fields& fields, fs::path& path) {
  std::string text = path;
  fields.convert(text);
  path = text;
}

void describe(Fields& fields, protocol::Array& array) {
  std::string text = to_base64(array.bytes());
  fields.convert(text);
  const std::string bytes = from_base64(text);
  array = protocol::Array(std::as_bytes(std::span(bytes)));
}

// Names and contents are both in base 64, because neither has to be UTF-8.
void describe_files(const Fields& fields, FileSet& files) {
  const auto as_array = [](const std::string& text) {
    return protocol::Array(std::as_bytes(std::span(text)));
  };
  const auto as_text = [](const protocol::Array& array) {
    return std::string(array.as<char>().begin(), array.as<char>().end());
  };
  std::vector<std::vector<protocol::Array>> pairs;
  for (const auto& [name, content] : files) pairs.push_back({as_array(name), as_array(content)});
  fields.convert(pairs);
  for (const auto& pair : pairs) files[as_text(pair.at(0))] = as_text(pair.at(1));
}

void describe(Fields& fields, protocol::Dim& place) {
  std::vector<std::uint32_t> axes{place.x, place.y, place.z};
  fields.convert(axes);
  place = {axes.at(0), axes.at(1), axes.at(2)};
}

void describe(Fields& fields, SourceLine& place) {
  fields("file", place.file);
  fields("line", place.line);
}

// A line whose two fields lie among those of a larger object, if there is a line.
void describe_flat(Fields& fields, const std::string& prefix, std::optional<SourceLine>& place) {
  if (fields.is_reading() && fields.node().contains(prefix + "file")) place.emplace();
  if (!place) return;
  fields(prefix + "file", place->file);
  fields(prefix + "line", place->line);
}

void describe(Fields& fields, Finding& finding) {
  std::string name = finding.name();
  fields("code", name);
  finding.code = from_name<FindingCode>(name).value_or(FindingCode::lab_rule);
  if (finding.code == FindingCode::lab_rule) finding.lab_rule = name;

  std::optional<SourceLine> first;
  Lines& lines = finding.lines;
  if (!lines.empty()) first = *lines.begin();
  if (!lines.empty()) lines.erase(lines.begin());
  describe_flat(fields, "", first);
  describe_flat(fields, "other_", finding.other);
  if (fields.is_reading() && fields.node().contains("kernel")) finding.thread.emplace();
  if (finding.thread) {
    fields("kernel", finding.thread->kernel);
    fields("block", finding.thread->block);
    fields("thread", finding.thread->thread);
  }
  fields.optional("allocation", finding.allocation, !finding.allocation.empty());
  fields.optional("case", finding.failed_case, !finding.failed_case.empty());
  fields("message", finding.message);
  fields("stage", finding.stage);
  fields("effect", finding.effect);
  fields("advice", finding.advice);
  fields("replay", finding.replay);
  fields("output", finding.output);
  fields("called_from", lines);
  fields("also", finding.also);
  if (first) lines.insert(lines.begin(), *first);
}

void describe(Fields& fields, Device& device) {
  fields("kind", device.kind);
  fields("name", device.name);
  fields.optional("peak_flops", device.peak_flops, device.peak_flops > 0);
}

void describe(Fields& fields, MedianInterval& interval) {
  fields("median", interval.median);
  fields("low", interval.low);
  fields("high", interval.high);
}

// It is null if the lab does not say how much work a call is.
void describe(Fields& fields, plugin::Work& work) {
  if (fields.is_reading() ? fields.node().is_null() : work.count == 0) return;
  fields("count", work.count);
  fields("unit", work.unit);
  fields("flops", work.flops);
}

struct NamedTime {
  std::string name;
  TimedProgram timed;
};

void describe(Fields& fields, NamedTime& program) {
  std::optional<DeviceTime>& device = program.timed.device_time;
  std::optional<double> kernels = device ? std::optional(device->kernel_seconds) : std::nullopt;
  std::optional<double> copies = device ? std::optional(device->copy_seconds) : std::nullopt;
  fields("name", program.name);
  fields("seconds", program.timed.seconds);
  fields("kernel_seconds", kernels);
  fields("copy_seconds", copies);
  fields("ratio", program.timed.ratio);
  if (kernels) device = {*kernels, copies.value_or(0)};
}

void describe(Fields& fields, Speed& speed) {
  using enum course::Role;
  bool is_estimate = speed.scale.has_value();
  double scale = speed.scale.value_or(1);
  std::vector<NamedTime> programs{{submission_name, speed.submission},
                                  {name_of(handout), speed.handout},
                                  {name_of(naive), speed.naive}};
  if (speed.tuned) programs.push_back({name_of(tuned), *speed.tuned});
  fields("shape", speed.shape);
  fields("rounds", speed.rounds);
  fields("noisy", speed.noisy);
  fields("estimated", is_estimate);
  fields("scale", scale);
  fields("naive_over_handout", speed.naive_over_handout);
  fields("work", speed.work);
  fields("programs", programs);
  fields.optional("kernels_only", speed.kernels_only, speed.kernels_only);
  fields.optional("spread", speed.spread, speed.spread > 1);
  fields.optional("why_untraced", speed.why_untraced, !speed.why_untraced.empty());
  if (is_estimate) speed.scale = scale;
  speed.submission = programs.at(0).timed;
  speed.handout = programs.at(1).timed;
  speed.naive = programs.at(2).timed;
  if (programs.size() > 3) speed.tuned = programs[3].timed;
}

void describe(Fields& fields, SweptSize::Time& time) {
  fields("name", time.name);
  fields("seconds", time.seconds);
  fields("kernel_seconds", time.kernel_seconds);
}

void describe(Fields& fields, SweptSize& size) {
  fields("shape", size.shape);
  fields("label", size.label);
  fields("work", size.work);
  fields("programs", size.times);
}

void describe(Fields& fields, protocol::Counts& counts) {
  fields("warp_instructions", counts.instructions);
  fields("thread_instructions", counts.active_lanes);
  fields("branches", counts.branches);
  fields("divergent_branches", counts.divergent_branches);
  fields("global_requests", counts.global_requests);
  fields("sectors", counts.sectors);
  fields("least_sectors", counts.least_sectors);
  fields("global_writes", counts.global_writes);
  fields("shared_requests", counts.shared_requests);
  fields("bank_conflicts", counts.bank_conflicts);
  fields("global_atomics", counts.atomics);
  fields("colliding_atomics", counts.colliding_atomics);
  fields("shared_atomics", counts.shared_atomics);
  fields("barriers", counts.barriers);
  fields("warp_exchanges", counts.warp_exchanges);
  fields.optional("shuffles", counts.shuffles, counts.shuffles != 0);
  fields.optional("constant_requests", counts.constant_requests, counts.constant_requests != 0);
  fields.optional("matrix_products", counts.matrix_products, counts.matrix_products != 0);
}

void describe(Fields& fields, protocol::LineProfile& profile) {
  fields("file", profile.line.file);
  fields("line", profile.line.number);
  describe(fields, profile.counts);
}

void describe(Fields& fields, protocol::KernelProfile& kernel) {
  fields("name", kernel.name);
  fields("launches", kernel.launches);
  fields("blocks", kernel.blocks);
  fields("threads", kernel.threads);
  describe(fields, kernel.counts);
  fields("lines", kernel.lines);
}

void describe(Fields& fields, SpeedAdvice& advice) {
  fields("topic", advice.topic);
  fields("message", advice.message);
  describe_flat(fields, "", advice.line);
}

void describe(Fields& fields, Counts& counts) {
  protocol::Profile& profile = counts.profile;
  fields("kernels", profile.kernels);
  fields("allocations", profile.allocations);
  fields("copies", profile.copies);
  fields("bytes_to_device", profile.bytes_to_device);
  fields("bytes_to_host", profile.bytes_to_host);
  fields("bytes_within_device", profile.bytes_within_device);
  fields("advice", counts.advice);
}

void describe(Fields& fields, course::Case& test_case) {
  fields("group", test_case.group);
  fields("shape", test_case.shape);
  fields.optional("size", test_case.size);
  fields("secret", test_case.secret);
  fields.optional("trivial", test_case.trivial);
}

void describe(Fields& fields, CaseOutcome& outcome) {
  describe(fields, outcome.test_case);
  fields.derived("passed", !outcome.failure);
  fields("code", outcome.failure);
}

void describe(Fields& fields, SkippedCase& skipped) {
  describe(fields, skipped.test_case);
  fields("reason", skipped.reason);
}

void describe(Fields& fields, SiteOutcome& site) {
  fields("class", site.fault_class);
  fields("fault", site.fault);
  fields("lines", site.lines);
  fields("handling", site.handling);
}

void describe(Fields& fields, Gap& gap) {
  fields("section", gap.stage);
  fields("reason", gap.reason);
  fields("remedy", gap.remedy);
}

void describe(Fields& fields, Picture& picture) {
  fields("shape", picture.shape);
  fields("arrays", picture.arrays);
}

void describe(Fields& fields, SavedCase& saved) {
  describe_files(fields.at("files"), saved.files);
  fields("arguments", saved.arguments);
}

void describe(Fields& fields, ProfiledKernel& kernel) {
  fields("name", kernel.name);
  fields("launches", kernel.launches);
  fields("seconds", kernel.seconds);
  fields("occupancy", kernel.occupancy);
  fields("bytes_per_second", kernel.bytes_per_second);
}

void describe(Fields& fields, TriedCase& tried) {
  fields("case", tried.shape);
  fields("passed", tried.passed);
  fields("output", tried.output);
  fields("kernels", tried.kernels);
  describe_files(fields.at("files"), tried.files);
}

// Results of format 1 have neither `gaps` nor `case_counts`. Both follow from what they do have.
void complete_format_1(const Json& json, Observations& observed) {
  for (const CaseOutcome& one : observed.cases) ++observed.case_counts[one.test_case.group];
  for (const SkippedCase& one : observed.skipped) ++observed.case_counts[one.test_case.group];
  const std::string reason =
      json.value("/sections/performance/provisional_reason"_json_pointer, "");
  if (!reason.empty())
    observed.gaps.push_back({Stage::performance, reason, say("remedy.grade-again")});
}

void describe(Fields& fields, Observations& observed) {
  fields("findings", observed.findings);
  fields("error", observed.grader_error);
  fields("notes", observed.notes);
  fields("stages", observed.stages);
  fields("withheld", observed.withheld);
  fields("fault_classes", observed.fault_classes);
  fields("cases", observed.cases);
  fields("skipped", observed.skipped);
  fields.optional("case_counts", observed.case_counts);
  fields.optional("gaps", observed.gaps);
  if (!fields.node().contains("gaps")) complete_format_1(fields.node(), observed);
  fields("faults", observed.sites);
  fields("timing", observed.speed);
  if (observed.speed) {
    const Gap* gap = observed.gap_in(Stage::performance);
    fields.at("timing").derived("doubt",
                                gap != nullptr ? std::optional(gap->reason) : std::nullopt);
  }
  fields.optional("sizes", observed.sizes);
  fields.optional("scaling", observed.scaling);
  fields("counters", observed.counts);
  fields.optional("checked_in_full", observed.checked_in_full);
  fields.optional("machine_was_busy", observed.machine_was_busy);
  fields.optional("picture", observed.picture, observed.picture.has_value());
  fields.optional("saved_case", observed.saved_case, observed.saved_case.has_value());
  fields.optional("run", observed.tried, observed.tried.has_value());
  fields.optional("timed_seed", observed.timed_seed, observed.timed_seed.has_value());
}

// An item, a section and a whole result all have these four.
void describe_scores(Fields& fields, auto& marks) {
  fields("score", marks.score);
  fields("max_score", marks.max_score);
  fields.optional("firm_score", marks.firm_score);
  fields.optional("firm_max_score", marks.firm_max_score);
}

void describe(Fields& fields, Item& item) {
  fields("title", item.title);
  describe_scores(fields, item);
  fields("reason", item.reason);
}

void describe(Fields& fields, Section& section) {
  describe_scores(fields, section);
  if (section.stage == Stage::performance || section.provisional) {
    fields.derived("provisional", section.provisional.has_value());
  }
  fields.optional("provisional_reason", section.provisional, section.provisional.has_value());
  fields("items", section.items);
}

// An object with a field for each section.
void describe(Fields& fields, std::vector<Section>& sections) {
  if (!fields.is_reading()) fields.node() = Json::object();
  for (const Stage stage : all_values<Stage>()) {
    if (fields.node().contains(name_of(stage))) sections.push_back({.stage = stage});
  }
  for (Section& section : sections) fields(name_of(section.stage), section);
}

void describe(Fields& fields, Unexamined& part) {
  describe(fields, part.gap);
  fields("marks", part.marks);
}

void describe(Fields& fields, MilestoneProgress& milestone) {
  fields("title", milestone.title);
  fields("done", milestone.done);
  fields("remaining", milestone.remaining);
}

void describe(Fields& fields, Marks& marks) {
  fields("status", marks.status);
  describe_scores(fields, marks);
  fields.optional("not_examined", marks.unexamined);
  fields("sections", marks.sections);
  fields.optional("milestones", marks.milestones);
  fields.optional("speed_summary", marks.speed_summary);
  fields.optional("speed_advice", marks.speed_advice);
}

void describe(Fields& fields, Result& result) {
  fields.derived("format", 1);
  fields("assignment", result.assignment);
  fields.optional("title", result.title);
  fields("backend", result.backend);
  fields("device", result.device);
  describe(fields, result.marks);
  fields("scope", result.scope);
  fields.optional("only", result.only, result.only.has_value());
  describe(fields, result.observed);
  fields.optional("group_titles", result.group_titles);
  fields.optional("since_last_check", result.since_last_check);

  std::vector<std::string> file_names;
  for (const auto& [name, content] : result.submission.files) file_names.push_back(name);
  fields.at("submission")("path", result.submission.path);
  fields.at("submission").derived("sha256", result.submission.hash());
  fields.at("submission").derived("files", file_names);

  fields("backend_title", result.backend_title);
  fields("compiler", result.compiler);
  fields("isolation", result.isolation);
  fields.derived("gpulab", std::string(GPULAB_VERSION));
}

void describe(Fields& fields, StandaloneCheck& check) {
  const bool exited = check.ending && check.ending->cause == protocol::Cause::exited;
  fields.derived("format", 1);
  fields("device", check.device);
  fields("findings", check.findings);
  fields.derived("exit_status", exited ? std::optional(check.ending->code) : std::nullopt);
  fields("notes", check.notes);
  fields("faults", check.sites);
  fields("counters", check.counts);
  fields("compiler", check.compiler);
  fields.derived("gpulab", std::string(GPULAB_VERSION));
}

void describe(Fields& fields, GradeRequest& request) {
  fields("course", request.course);
  fields("assignment", request.assignment);
  submission::Submission& submission = request.submission;
  fields("path", submission.path);
  describe_files(fields.at("files"), submission.files);
  fields("problem", submission.problem);
  fields("unreadable", submission.unreadable);
  fields("unread", submission.unread);
  GradeOptions& options = request.options;
  fields("backend", options.backend);
  fields("device", options.device);
  fields("secret_seeds", options.secret_seeds);
  fields("timed_seed", options.timed_seed);
  fields("reveal", options.reveal);
  fields("timing", options.timing);
  fields("extra", options.extra);
  fields("shape", options.shape);
  fields("earlier", options.earlier);
  fields("seed", options.seed);
  fields("only", options.only);
  fields("fault_line", options.fault_line);
  fields("check_command", options.check_command);
}

template <typename Value>
Json encode(Value value) {
  Json json;
  Fields(json, Fields::Direction::write).convert(value);
  return json;
}

template <typename Value>
Value decode(Json json) {
  Value value{};
  Fields(json, Fields::Direction::read).convert(value);
  return value;
}

template Json encode(GradeRequest);
template Json encode(Result);
template Json encode(Marks);
template Json encode(Seeds);
template Json encode(StandaloneCheck);
template Json encode(Device);
template Json encode(MedianInterval);
template Json encode(plugin::Work);
template Json encode(std::vector<SweptSize>);
template GradeRequest decode(Json);
template Result decode(Json);
template Seeds decode(Json);
template Message decode(Json);

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gpulab::model
