// A student's released marks, with the comments on their lines, and asking for a regrade.
#include <fmt/format.h>

#include "server/handlers.hpp"
#include "server/marked_source.hpp"
#include "server/staff_forms.hpp"
#include "support/display.hpp"

namespace gpulab::server {
namespace {

bool waits_for_answer(const std::vector<classroom::RegradeRequest>& requests,
                      const std::string& section) {
  return std::ranges::any_of(requests, [&](const classroom::RegradeRequest& request) {
    return request.answer.empty() &&
           classroom::as_label(request.section) == classroom::as_label(section);
  });
}

// Whether slip days save marks depends on the secret cases. So until a lab's marks are released,
// all the days by which the last attempt was late are set aside.
int days_set_aside(Site& site, const Lab& lab, const std::string& student) {
  const auto deadline = lab.standing_of(student).deadline;
  std::optional<classroom::Time> last;
  for (const std::string& member : lab.standing_of(student).team) {
    for (const JobRecord& job : site.grading.table().where(
             "account = ? AND lab = ? AND kind = 'submission' ORDER BY received DESC LIMIT 1",
             member, lab.id()))
      last = std::max(last.value_or(job.received_second()), job.received_second());
  }
  if (last) return deadline ? lab.policy().days_late(*last, *deadline) : 0;
  const classroom::Row* row = lab.row_of(student);
  return row != nullptr ? row->days_late + row->slip_days : 0;
}

}  // namespace

std::string slip_days_in_words(Site& site, const std::vector<Lab>& labs,
                               const std::string& student) {
  int allowed = 0;
  int spent = 0;
  int aside = 0;
  for (const Lab& lab : labs) {
    allowed = std::max(allowed, lab.policy().slip_days);
    if (lab.policy().slip_days == 0 || !lab.is_open()) continue;
    if (const classroom::Row* row = lab.released_row_of(student)) {
      spent += row->slip_days;
    } else {
      aside += days_set_aside(site, lab, student);
    }
  }
  if (allowed == 0) return {};
  const int unspent = std::max(allowed - spent, 0);
  aside = std::min(aside, unspent);
  return fmt::format(
      "Slip days left: {} of {}. {}A slip day moves one of your deadlines by a day. They are spent "
      "for you, and only where they save marks.",
      unspent - aside, allowed,
      aside > 0
          ? fmt::format("That is after setting aside {} for late work that is not marked yet. ",
                        aside)
          : "");
}

Response marks_page(const Visit& visit) {
  const Lab& lab = visit.lab();
  const std::string& student = visit.account.name;
  Json values{{"slip_days", slip_days_in_words(visit.site, visit.site.labs.all(), student)}};
  const classroom::Row* row = lab.released_row_of(student);
  if (row == nullptr) return visit.page("marks", "Your marks", std::move(values));

  std::optional<model::Result> result;
  if (row->attempts > 0) result = jobs::Store(lab.folder()).load(row->key, lab.assignment()).result;
  if (result && result->observed.grader_error) result.reset();
  if (result) {
    std::set<std::size_t> waived;
    for (const classroom::WaivedFinding& finding : row->waived) waived.insert(finding.index);
    classroom::mark_without(waived, *result, lab.assignment().rubric);
    MarkedSource source{&*result, row, row->waived};
    for (const classroom::LineComment& comment : row->comments)
      source.comments.push_back({comment});
    values["source"] = render_source(visit, source);
  }
  const std::vector<classroom::RegradeRequest> requests = visit.site.labs.regrades_of(lab, student);
  for (const classroom::RegradeRequest& request : requests) {
    values["regrades"].push_back({{"section", request.section},
                                  {"asked", request.asked},
                                  {"reason", request.reason},
                                  {"answer", request.answer}});
  }
  for (const classroom::SectionMark& section : row->sections) {
    if (!waits_for_answer(requests, section.title)) values["sections"].push_back(section.title);
  }
  values.update(
      {{"mark", shown_mark(*row)},
       {"comment", row->comment},
       {"can_ask", values.contains("sections")},
       {"days_used",
        row->slip_days > 0 ? counted(static_cast<std::size_t>(row->slip_days), "slip day") : ""},
       {"has_feedback", !row->feedback.empty()},
       {"marks", render_marks(visit, *row, result ? &*result : nullptr)}});
  return visit.page("marks", "Your marks", std::move(values));
}

Response ask_for_regrade(const Visit& visit) {
  constexpr std::size_t most_reason_bytes = 1500;
  const Lab& lab = visit.lab();
  const classroom::Row* row = lab.released_row_of(visit.account.name);
  if (row == nullptr) throw HttpError(404, "You can ask for a regrade once your mark is released.");
  const std::string section = visit.request->field("section");
  const std::string reason = typed_text(visit.request->field("reason"));
  if (std::ranges::count(row->sections, section, &classroom::SectionMark::title) == 0)
    throw HttpError(400, "Choose one of the sections of your mark.");
  if (reason.empty() || reason.size() > most_reason_bytes) {
    throw HttpError(400, fmt::format("Say why the mark should change, in at most {} characters.",
                                     most_reason_bytes));
  }
  const FileLock no_edits = classroom::lock_sheets(lab.folder());
  if (waits_for_answer(visit.site.labs.regrades_of(lab, row->student), section))
    throw HttpError(409, "You have asked about that section already. Wait for the staff's answer.");
  std::vector<classroom::RowEdit> edits{{"regrades.csv",
                                         {},
                                         {{"student", row->student},
                                          {"section", section},
                                          {"asked", shown_time(lab, classroom::time_now())},
                                          {"reason", reason}}}};
  classroom::AuditLog log(lab.folder());
  classroom::SheetFiles drafts;
  apply_edits(edits, lab.sheets(), drafts);
  drafts.save_drafts();
  log.append({{.who = "the student", .change = {.student = row->student}, .edit = edits[0]}});
  return redirect_to(fmt::format("/labs/{}/marks", lab.id()));
}

}  // namespace gpulab::server
