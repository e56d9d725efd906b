// One job: its place in the queue, its progress, and then its result.
#include <fmt/format.h>

#include "classroom/collected.hpp"
#include "report/html.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"
#include "report/view.hpp"
#include "server/handlers.hpp"

namespace gpulab::server {
namespace {

using report::words;

// For a compile error, the compiler's own words say the most.
std::string note_on_line(const model::Finding& finding) {
  const std::size_t error = finding.output.find("error: ");
  if (finding.code != model::FindingCode::build_failed || error == std::string::npos)
    return words(finding.message);
  return finding.output.substr(error, finding.output.find('\n', error) - error);
}

Json findings_in(const model::Result& result, const std::vector<course::Shape>& runnable) {
  const std::vector<model::Finding> merged =
      report::with_consequences_merged(result.observed.findings);
  Json findings = Json::array();
  for (const report::FindingGroup& group : report::grouped(merged)) {
    const model::Finding& first = *group.front();
    Json places = Json::array();
    for (const model::Finding* one : group) {
      if (one->lines.empty()) continue;
      places.push_back({{"file", one->lines[0].file},
                        {"line", one->lines[0].line},
                        {"note", note_on_line(*one)}});
    }
    const bool can_run = !result.observed.tried &&
                         std::ranges::count(runnable, first.failed_case, &course::Shape::text) > 0;
    findings.push_back({{"number", findings.size() + 1},
                        {"code", first.name()},
                        {"places", places},
                        {"message", words(first.message)},
                        {"output", result.observed.tried ? "" : first.output},
                        {"also", report::short_list(first.also)},
                        {"advice", words(first.advice)},
                        {"case", can_run ? first.failed_case : ""}});
  }
  return findings;
}

Json marks_in(const model::Result& result) {
  // The page has a button to run a test case, in place of a command.
  std::vector<std::string> caveats = report::caveats_of(result);
  std::erase(caveats, words(model::say("caveat.save")));
  Json values{{"headline", report::headline_of(result)},
              {"caveats", caveats},

              {"has_report", result.scope != model::Scope::replay && !result.observed.grader_error},
              {"speed", words(result.marks.speed_summary)},
              {"speed_advice", words(result.marks.speed_advice)}};
  if (result.observed.grader_error) return values;
  for (const auto& [title, done, remaining] : result.marks.milestones) {
    if (result.scope != model::Scope::replay)
      values["milestones"].push_back(
          {{"title", title}, {"is_done", done}, {"remaining", words(remaining)}});
  }
  return values;
}

Json run_in(const model::Result& result, const model::TriedCase& tried) {
  return {{"case", tried.shape},
          {"passed", tried.passed},
          {"printed", tried.output},
          {"profile", report::profile_text(result, {.width = 72})},
          {"has_profile_file", !tried.files.empty()},
          {"has_picture", result.observed.picture.has_value()}};
}

Json panel_values(const Visit& visit) {
  const JobRecord& job = visit.job();
  GradingService& grading = visit.site.grading;
  Json values{{"job", job.id},
              {"state", name_of(job.state)},
              {name_of(job.state), true},
              {"is_" + name_of(job.kind), true},
              {"received", shown_time(visit.lab(), job.received_second())},
              {"sha256", job.sha256},
              {"problem", visit.account.is_staff ? job.problem : ""}};
  if (job.state == JobState::queued) values["position"] = grading.dispatcher().position_of(job.id);
  if (job.state == JobState::running) values["progress"] = grading.progress_of(job.id);
  if (job.state != JobState::done) return values;
  const model::Result result = result_to_show(visit);
  values["platform"] = report::platform_of(result);
  values["findings"] = findings_in(result, public_shapes(visit.lab().assignment()));
  if (const auto& tried = result.observed.tried) {
    values["tried"] = run_in(result, *tried);
  } else {
    values["marks"] = marks_in(result);
  }
  return values;
}

}  // namespace

Response job_panel(const Visit& visit) { return visit.fragment("panel", panel_values(visit)); }

Response job_page(const Visit& visit) {
  return visit.page("job", "Result",
                    {{"panel", job_panel(visit).body},
                     {"job", visit.job().id},
                     {"owner", visit.account.is_staff ? visit.job().account : ""}});
}

Response job_report(const Visit& visit) {
  return sandboxed_page(report::to_html(result_to_show(visit)), Scripts::none);
}

Response job_picture(const Visit& visit) {
  const model::Result result = result_to_show(visit);
  const auto& drawing = visit.lab().assignment().picture;
  if (!drawing || !result.observed.picture)
    throw HttpError(404, "This job has no picture. Press Run with the test case left empty.");
  return sandboxed_page(report::to_view(result, *result.observed.picture, read_file(drawing->page)),
                        Scripts::allowed);
}

Response job_profile(const Visit& visit) {
  const model::Result result = result_to_show(visit);
  const auto& tried = result.observed.tried;
  if (!tried || tried->files.empty())
    throw HttpError(404, "This job has no profiler's report. Only Profile on a GPU makes one.");
  // The file comes out of the student's sandbox, so its name is not believed.
  return download(visit.lab().id() + ".ncu-rep", tried->files.begin()->second);
}

Response job_archive(const Visit& visit) {
  const JobRecord& job = visit.job();
  if (job.kind != JobKind::submission) throw HttpError(404, "Only a submission has an archive.");
  const classroom::Collected collected(visit.lab().folder());
  const classroom::Delivery delivery = collected.read(job.id);
  return download(fmt::format("{}-{}{}", job.lab, job.account, delivery.extension),
                  read_file(collected.archive_of(job.id, delivery)));
}

}  // namespace gpulab::server
