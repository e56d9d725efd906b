#include "report/json.hpp"

#include "report/json_tree.hpp"

namespace gpulab::report {
namespace {

constexpr int format = 1;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

template <typename Items>
Json names_of(const Items& items) {
  return array_of(items, [](auto item) { return name_of(item); });
}

Json json_of_line(const grading::SourceLine& line) {
  return {{"file", line.file}, {"line", line.line}};
}

Json json_of_device(const execution::Device& device) {
  Json json = {{"kind", name_of(device.kind)}, {"name", device.name}};
  if (device.peak_flops > 0) json["peak_flops"] = device.peak_flops;
  return json;
}

Json json_of_estimate(const execution::MedianInterval& estimate) {
  return {{"median", estimate.median}, {"low", estimate.low}, {"high", estimate.high}};
}

Json json_of_time(const std::string& name, const execution::MedianInterval& seconds,
                  const std::optional<execution::DeviceTime>& device) {
  return {{"name", name},
          {"seconds", json_of_estimate(seconds)},
          {"kernel_seconds", device ? Json(device->kernel_seconds) : Json()},
          {"copy_seconds", device ? Json(device->copy_seconds) : Json()}};
}

Json json_of_work(const plugin::Work& work) {
  if (work.count == 0) return {};
  return {{"count", work.count}, {"unit", work.unit}, {"flops", work.flops}};
}

Json json_of_size(const grading::SweptSize& size) {
  const auto json_of_program = [](const grading::SweptSize::Time& time) {
    return Json{{"name", time.name},
                {"seconds", time.seconds},
                {"kernel_seconds", or_null(time.kernel_seconds)}};
  };
  return {{"shape", size.shape},
          {"label", size.label},
          {"work", json_of_work(size.work)},
          {"programs", array_of(size.times, json_of_program)}};
}

Json json_of_finding(const grading::Finding& finding) {
  Json json = {{"code", finding.code}};
  const std::span<const grading::SourceLine> lines(finding.lines);
  if (!lines.empty()) json.update(json_of_line(lines[0]));
  if (finding.other) {
    json.update({{"other_file", finding.other->file}, {"other_line", finding.other->line}});
  }
  if (const auto& thread = finding.thread) {
    json.update({{"kernel", thread->kernel},
                 {"block", protocol::Dim::fields(thread->block)},
                 {"thread", protocol::Dim::fields(thread->thread)}});
  }
  if (!finding.allocation.empty()) json["allocation"] = finding.allocation;
  json.update({{"message", finding.message},
               {"stage", name_of(finding.stage)},
               {"effect", name_of(finding.effect)},
               {"advice", finding.advice},
               {"replay", finding.replay},
               {"output", finding.output},
               {"called_from", array_of(lines.subspan(lines.empty() ? 0 : 1), json_of_line)},
               {"also", finding.also}});
  return json;
}

Json json_of_section(const grading::Section& section) {
  Json json = {{"score", or_null(section.score)},
               {"max_score", section.max_score},
               {"firm_score", or_null(section.firm_score)},
               {"firm_max_score", section.firm_max_score}};
  if (section.stage == grading::Stage::performance || section.provisional) {
    json["provisional"] = section.provisional.has_value();
  }
  if (section.provisional) json["provisional_reason"] = *section.provisional;
  json["items"] = array_of(section.items, [](const grading::Item& item) {
    return Json{{"title", item.title},
                {"score", item.score},
                {"max_score", item.max_score},
                {"firm_score", item.firm_score},
                {"firm_max_score", item.firm_max_score},
                {"reason", item.reason}};
  });
  return json;
}

Json json_of_case(const grading::CaseOutcome& outcome) {
  return {{"group", outcome.test_case.group},   {"shape", outcome.test_case.shape.text()},
          {"secret", outcome.test_case.secret}, {"trivial", outcome.test_case.trivial},
          {"passed", !outcome.failure},         {"code", or_null(outcome.failure)}};
}

Json json_of_site(const grading::SiteOutcome& site) {
  return {{"class", name_of(site.fault_class)},
          {"fault", site.fault},
          {"lines", array_of(site.lines, json_of_line)},
          {"handling", name_of(site.handling)}};
}

Json json_of_gap(const grading::Gap& gap) {
  return {{"section", name_of(gap.stage)}, {"reason", gap.reason}, {"remedy", gap.remedy}};
}

Json json_of_speed(const grading::Speed& speed, const grading::Gap* gap) {
  const auto json_of_contestant = [](const grading::TimedProgram& timed) {
    Json json = json_of_time(timed.name, timed.seconds, timed.device_time);
    json["ratio"] = json_of_estimate(timed.ratio);
    return json;
  };
  return {{"shape", speed.shape},
          {"rounds", speed.rounds},
          {"noisy", speed.noisy},
          {"doubt", gap != nullptr ? Json(gap->reason) : Json()},
          {"estimated", speed.scale.has_value()},
          {"scale", speed.scale.value_or(1)},
          {"naive_over_handout", speed.naive_over_handout},
          {"work", json_of_work(speed.work)},
          {"programs", array_of(speed.programs, json_of_contestant)}};
}

Json json_of_skipped(const grading::SkippedCase& skipped) {
  return {{"group", skipped.test_case.group},
          {"shape", skipped.test_case.shape.text()},
          {"secret", skipped.test_case.secret},
          {"reason", skipped.reason}};
}

Json with_counts(Json json, const protocol::Counts& counts) {
  json.update({{"warp_instructions", counts.instructions},
               {"thread_instructions", counts.active_lanes},
               {"branches", counts.branches},
               {"divergent_branches", counts.divergent_branches},
               {"global_requests", counts.global_requests},
               {"sectors", counts.sectors},
               {"least_sectors", counts.least_sectors},
               {"global_writes", counts.global_writes},
               {"shared_requests", counts.shared_requests},
               {"bank_conflicts", counts.bank_conflicts},
               {"global_atomics", counts.atomics},
               {"colliding_atomics", counts.colliding_atomics},
               {"shared_atomics", counts.shared_atomics},
               {"barriers", counts.barriers},
               {"warp_exchanges", counts.warp_exchanges}});
  return json;
}

Json json_of_kernel(const protocol::KernelProfile& kernel) {
  Json json = with_counts({{"name", kernel.name},
                           {"launches", kernel.launches},
                           {"blocks", kernel.blocks},
                           {"threads", kernel.threads}},
                          kernel.counts);
  json["lines"] = array_of(kernel.lines, [](const protocol::LineProfile& at) {
    return with_counts({{"file", at.line.file}, {"line", at.line.number}}, at.counts);
  });
  return json;
}

Json json_of_tip(const grading::SpeedAdvice& tip) {
  Json json = {{"topic", tip.topic}, {"message", tip.message}};
  if (tip.line) json.update(json_of_line(*tip.line));
  return json;
}

Json json_of_counts(const std::optional<grading::Counts>& counts) {
  if (!counts) return {};
  const protocol::Profile& profile = counts->profile;
  return {{"kernels", array_of(profile.kernels, json_of_kernel)},
          {"allocations", profile.allocations},
          {"copies", profile.copies},
          {"bytes_to_device", profile.bytes_to_device},
          {"bytes_to_host", profile.bytes_to_host},
          {"bytes_within_device", profile.bytes_within_device},
          {"advice", array_of(counts->tips, json_of_tip)}};
}

}  // namespace

std::string to_json(const grading::StandaloneCheck& audit) {
  const bool exited = audit.ending && audit.ending->cause == protocol::Cause::exited;
  return dump({{"format", format},
               {"device", json_of_device(audit.device)},
               {"findings", array_of(audit.findings, json_of_finding)},
               {"exit_status", exited ? Json(audit.ending->code) : Json()},
               {"notes", audit.notes},
               {"faults", array_of(audit.sites, json_of_site)},
               {"counters", json_of_counts(audit.counts)},
               {"compiler", audit.compiler},
               {"gpulab", GPULAB_VERSION}});
}

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json json_of(const grading::Marks& marks) {
  Json sections = Json::object();
  for (const grading::Section& section : marks.sections) {
    sections[name_of(section.stage)] = json_of_section(section);
  }
  return {{"status", name_of(marks.status)},
          {"score", or_null(marks.score)},
          {"max_score", marks.max_score},
          {"firm_score", or_null(marks.firm_score)},
          {"firm_max_score", marks.firm_max_score},
          {"not_examined", array_of(marks.unexamined,
                                    [](const grading::Unexamined& part) {
                                      Json json = json_of_gap(part.gap);
                                      json["marks"] = part.marks;
                                      return json;
                                    })},
          {"sections", sections}};
}

std::string to_json(const grading::Result& result) { return dump(json_of(result)); }

Json json_of(const grading::Result& result) {
  const grading::Observations& observed = result.observed;
  Json json = {{"format", format},
               {"assignment", result.assignment},
               {"backend", result.backend.empty() ? Json() : Json(result.backend)},
               {"device", result.device ? json_of_device(*result.device) : Json()}};
  json.update(json_of(result.marks));
  json.update({
      {"findings", array_of(observed.findings, json_of_finding)},
      {"error", or_null(observed.grader_error)},
      {"notes", observed.notes},
      {"scope", result.replay ? "replay" : (result.secret_cases ? "all" : "public")},
      {"stages", names_of(observed.stages)},
      {"withheld", names_of(observed.withheld)},
      {"fault_classes", names_of(observed.fault_classes)},
      {"cases", array_of(observed.cases, json_of_case)},
      {"skipped", array_of(observed.skipped, json_of_skipped)},
      {"case_counts", observed.case_counts},
      {"gaps", array_of(observed.gaps, json_of_gap)},
      {"faults", array_of(observed.sites, json_of_site)},
      {"timing", observed.speed
                     ? json_of_speed(*observed.speed, observed.gap_in(grading::Stage::performance))
                     : Json()},
      {"sizes", array_of(observed.sizes, json_of_size)},
      {"scaling", array_of(observed.scaling, json_of_size)},
      {"counters", json_of_counts(observed.counts)},
      {"submission",
       {{"path", result.submission.path.string()},
        {"sha256", result.submission.hash()},
        {"files", array_of(result.submission.files, [](const auto& file) { return file.first; })}}},
      {"backend_title", result.backend_title},
      {"compiler", result.compiler},
      {"isolation", name_of(result.isolation)},
      {"gpulab", GPULAB_VERSION},
  });
  return json;
}

std::string to_json(const std::vector<grading::Benchmark>& benchmarks) {
  const auto json_of_row = [](const grading::Benchmark::Row& row) {
    Json json = json_of_time(row.name, row.seconds, row.device_time);
    json["speed_up"] = row.speed_up;
    json["lines_changed"] = or_null(row.lines_changed);
    json["common_seconds"] = or_null(row.common_seconds);
    return json;
  };
  const auto json_of_benchmark = [&](const grading::Benchmark& benchmark) {
    return Json{{"assignment", benchmark.assignment},
                {"backend", benchmark.backend},
                {"device", json_of_device(benchmark.device)},
                {"compiler", benchmark.compiler},
                {"shape", benchmark.shape},
                {"rounds", benchmark.rounds},
                {"work", json_of_work(benchmark.work)},
                {"limit_seconds", or_null(benchmark.limit_seconds())},
                {"programs", array_of(benchmark.rows, json_of_row)},
                {"sizes", array_of(benchmark.sizes, json_of_size)},
                {"scaling", array_of(benchmark.scaling, json_of_size)},
                {"common_shape", benchmark.common_shape}};
  };
  return dump({{"format", format}, {"benchmarks", array_of(benchmarks, json_of_benchmark)}});
}

std::string to_json(const std::map<std::string, std::vector<grading::Verdict>>& by_assignment) {
  Json checks = Json::array();
  for (const auto& [assignment, verdicts] : by_assignment) {
    for (const grading::Verdict& verdict : verdicts) {
      checks.push_back({{"assignment", assignment},
                        {"subject", verdict.subject},
                        {"summary", verdict.summary},
                        {"skipped", or_null(verdict.skipped)},
                        {"complaints", verdict.complaints}});
    }
  }
  return dump({{"format", format}, {"checks", checks}});
}

std::string to_json(const std::vector<course::Assignment>& assignments) {
  const auto json_of_assignment = [](const course::Assignment& assignment) {
    return Json{{"id", assignment.id},
                {"title", assignment.title},
                {"backends", assignment.backend_names()}};
  };
  return dump({{"format", format}, {"assignments", array_of(assignments, json_of_assignment)}});
}

std::string to_json(const std::vector<DoctorCheck>& checks) {
  const auto json_of_check = [](const DoctorCheck& check) {
    return Json{{"subject", check.subject}, {"works", check.works}, {"text", check.text}};
  };
  return dump({{"format", format}, {"checks", array_of(checks, json_of_check)}});
}

}  // namespace gpulab::report
