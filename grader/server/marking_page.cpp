// A marker's page for one student, and the edits that are made on it.
#include <fmt/format.h>

#include <ranges>

#include "classroom/documents.hpp"
#include "server/handlers.hpp"
#include "server/marked_source.hpp"
#include "server/staff_forms.hpp"
#include "support/display.hpp"
#include "support/text.hpp"

namespace gpulab::server {
namespace {

using classroom::Entry;
using classroom::Person;

// The student and the attempt that an address names. By default it is the attempt that counts.
class StudentsWork {
 public:
  StudentsWork(const Visit& visit, LiveClass& live)
      : visit_(&visit),
        live_(&live),
        names_(visit, visit.lab().id()),
        person_(&student_in(visit, live)),
        decided_(&live.graded().staff().about(*person_)),
        mark_(live.mark(*person_)),
        attempts_(classroom::attempts_in_order(*decided_)),
        shown_(mark_.counted) {
    const std::size_t wanted =
        std::strtoul(visit.request->parameter("attempt").c_str(), nullptr, 10);
    if (wanted >= 1 && wanted <= attempts_.size() && wanted != mark_.row.attempt)
      shown_ = live.graded().load(*attempts_[wanted - 1], *person_, live.gradings());
    if (shown_) attempt_ = classroom::name_of_attempt(*shown_->entry, *decided_);
  }

  [[nodiscard]] FileSet documents() const {
    const Lab& lab = visit_->lab();
    return shown_ ? classroom::documents_of(*shown_->entry, lab.assignment(), lab.folder())
                  : FileSet{};
  }

  [[nodiscard]] Json values() const {
    const classroom::Row& row = mark_.row;
    Json values = names_.values_of(person_->id, person_->name);
    const std::string work = Claims::work_of(person_->id, person_->team);
    live_->claims().hold(work, visit_->account.name);
    values.update(
        {{"team", visit_->account.hides_names ? "" : printable(person_->team)},
         {"is_team", !person_->team.empty()},
         {"version", live_->graded().staff().digest_for(*person_)},
         {"problem", within_term(*visit_, live_->problem())},
         {"others",
          fmt::format("{}",
                      fmt::join(live_->claims().others_on(work, visit_->account.name), " and "))},
         {"mark", row.review.empty() ? shown_mark(row) : "No mark yet"},
         {"reasons", reasons_of(row, names_)},
         {"can_accept", row.attempts > 0 && row.override_reason.empty() &&
                            (row.raw_score ? !row.review.empty() || !row.remarks.empty() : false)},
         {"counted_attempt", classroom::AttemptName{row.attempt, row.attempt_tag}.text()},
         {"attempt", shown_ ? attempt_.text() : ""},
         {"attempt_number", attempt_.number},
         {"is_other_attempt", attempt_.number != row.attempt},
         {"has_feedback", !visit_->account.hides_names &&
                              visit_->lab().row_of(row.student) != nullptr && row.attempts > 0},
         {"slip_days", row.slip_days > 0 ? Json(row.slip_days) : Json()},
         {"marks", render_marks(*visit_, row, mark_.counted ? &mark_.counted->result : nullptr)},
         {"source", source()},
         {"documents", document_values()},
         {"attempts", attempt_values()},
         {"history", history()}});
    values.update(form_values());
    return values;
  }

 private:
  [[nodiscard]] std::string source() const {
    if (!shown_) return {};
    MarkedSource source{&shown_->result, &mark_.row, shown_->waived, {}, attempt_.text()};
    std::set<const classroom::RubricItem*> given;
    for (const classroom::Comment& comment : decided_->comments) {
      if (!comment.attempt.covers(attempt_)) continue;
      source.comments.push_back(
          {classroom::as_line_comment(comment, shown_->result.submission.files), comment.row});
      if (!given.insert(comment.item).second) source.comments.back().comment.marks = 0;
    }
    return render_source(*visit_, source);
  }

  [[nodiscard]] Json document_values() const {
    constexpr std::size_t most_shown_bytes = 200000;
    Json values = Json::array();
    for (const auto& [name, content] : documents()) {
      const std::string type = content_type_of(name);
      const bool is_text = name.ends_with(".md") || name.ends_with(".txt");
      values.push_back(
          {{"number", values.size() + 1},
           {"title", names_.masked(name.substr(name.find('-') + 1), mark_.row)},
           {"text", is_text ? names_.masked(printable(replace_all(
                                                content.substr(0, most_shown_bytes), "\r\n", "\n")),
                                            mark_.row)
                            : ""},
           {"is_pdf", type == "application/pdf"},
           {"is_picture", type.starts_with("image/")}});
    }
    return values;
  }

  [[nodiscard]] Json attempt_values() const {
    Json values = Json::array();
    for (const Entry* entry : attempts_) {
      const auto name = classroom::AttemptName::of(*entry, values.size() + 1);
      const auto comments = static_cast<std::size_t>(std::ranges::count_if(
          decided_->comments, [&](const auto& comment) { return comment.attempt.covers(name); }));
      values.push_back(
          {{"number", name.number},
           {"time", entry->time ? shown_time(visit_->lab(), *entry->time) : ""},
           {"counts", name.number == mark_.row.attempt},
           {"comments", comments > 0 ? counted(comments, "comment") : ""},
           {"job", entry->is_from_server && !visit_->account.hides_names ? entry->source : ""}});
    }
    return values;
  }

  [[nodiscard]] std::string history() const {
    std::set<std::size_t> lines;
    std::set<std::string> cells = person_->aliases;
    cells.insert({person_->name, person_->team});
    for (const std::string& cell : cells) {
      for (const std::size_t index : live_->log().about(cell)) lines.insert(index);
    }
    return log_table(*visit_, live_->log(), {lines.begin(), lines.end()});
  }

  [[nodiscard]] Json form_values() const {
    const classroom::Staff& staff = live_->graded().staff();
    Json values{{"general_comment", decided_->comment}};
    for (const classroom::RubricItem& item : staff.rubric()) {
      values["items"].push_back({{"item", item.item},
                                 {"text", item.text},
                                 {"section", item.section},
                                 {"marks", classroom::signed_marks_text(item.marks)}});
    }
    for (const auto& [title, max_score, heading] : staff.sections()) {
      const auto given = decided_->marks.find(classroom::as_label(title));
      values["staff_sections"].push_back(
          {{"heading", heading},
           {"score", given != decided_->marks.end() ? classroom::marks_text(given->second) : ""}});
    }
    for (const auto& [section, most] : staff.maxima())
      values["sections"].push_back({{"section", section},
                                    {"most", classroom::marks_text(most)},
                                    {"is_total", section == classroom::total_section}});
    const auto add_decision = [&](const char* sheet, const classroom::Record& row,
                                  const std::string& words) {
      values["decisions"].push_back({{"sheet", sheet},
                                     {"was", as_form_value(row)},
                                     {"words", printable(words)},
                                     {"can_remove", may_make(visit_->account, {sheet, row, {}})}});
    };
    for (const auto& [section, set] : decided_->overrides) {
      add_decision("overrides.csv", set.row,
                   set.score ? fmt::format("The mark for {} is set to {:g}: {}", section,
                                           *set.score, set.reason)
                             : "Accepted as it stands: " + set.reason);
    }
    for (const classroom::Waiver& waiver : decided_->waivers)
      add_decision("waivers.csv", waiver.row,
                   fmt::format("{} is waived: {}", waiver.code, waiver.reason));
    if (decided_->extension && !decided_->extension_row.empty()) {
      add_decision(
          "extensions.csv", decided_->extension_row,
          "The deadline is extended to " + shown_time(visit_->lab(), *decided_->extension));
    }
    for (const classroom::RegradeRequest& request : decided_->regrades) {
      values["regrades"].push_back({{"section", request.section},
                                    {"asked", request.asked},
                                    {"reason", names_.masked(printable(request.reason), mark_.row)},
                                    {"answer", request.answer},
                                    {"was", as_form_value(request.row)}});
    }
    return values;
  }

  const Visit* visit_;
  LiveClass* live_;
  ShownNames names_;
  const Person* person_;
  const classroom::Decisions* decided_;
  classroom::StudentMark mark_;
  std::vector<const Entry*> attempts_;
  std::optional<classroom::Graded> shown_;
  classroom::AttemptName attempt_;
};

// The rows that are about this student, in the sheet that an edit names.
std::vector<classroom::Record> own_rows_in(const std::string& sheet,
                                           const classroom::Decisions& decided) {
  std::vector<classroom::Record> rows;
  const auto add_rows = [&](const char* name, const auto& all) {
    if (sheet != name) return;
    for (const auto& one : all) rows.push_back(one.row);
  };
  add_rows("comments.csv", decided.comments);
  add_rows("waivers.csv", decided.waivers);
  add_rows("regrades.csv", decided.regrades);
  add_rows("overrides.csv", std::views::values(decided.overrides));
  if (sheet == "marks.csv") rows.push_back(decided.marks_row);
  if (sheet == "extensions.csv") rows.push_back(decided.extension_row);
  return rows;
}

// A student has one row at most in each of these sheets, or one for each section. A form that would
// add a second one changes the first.
classroom::Record row_replaced_by(const classroom::RowEdit& edit,
                                  const classroom::Decisions& decided) {
  if (edit.sheet == "marks.csv") return decided.marks_row;
  if (edit.sheet == "extensions.csv") return decided.extension_row;
  const auto found = decided.overrides.find(value_in(edit.now, "section"));
  return edit.sheet == "overrides.csv" && found != decided.overrides.end() ? found->second.row
                                                                           : classroom::Record{};
}

classroom::RowEdit edit_for(const Visit& visit, const Person& person,
                            const classroom::Staff& staff) {
  const classroom::Decisions& decided = staff.about(person);
  classroom::RowEdit edit = edit_in(*visit.request);
  const std::set<std::string> sheets{"comments.csv", "waivers.csv", "overrides.csv", "marks.csv",
                                     "extensions.csv"};
  const bool is_own = edit.was.empty()
                          ? sheets.contains(edit.sheet) && !edit.now.empty()
                          : std::ranges::count(own_rows_in(edit.sheet, decided), edit.was) > 0;
  // A new column of marks.csv would be a new section, for the whole class.
  const auto adds_section = [&](const auto& cell) {
    return edit.sheet == "marks.csv" && cell.first != "comment" && !edit.was.contains(cell.first) &&
           std::ranges::count(staff.sections(), cell.first, &classroom::StaffSection::heading) == 0;
  };
  if (!is_own || edit.now.contains(classroom::whole_column) ||
      std::ranges::any_of(edit.now, adds_section))
    throw HttpError(400, "That form is not about this student. Reload the page.");
  if (edit.was.empty()) {
    edit.was = row_replaced_by(edit, decided);
    edit.now.insert(edit.was.begin(), edit.was.end());
  }
  if (!edit.now.empty()) {
    edit.now["student"] = !edit.was.empty()     ? value_in(edit.was, "student")
                          : person.team.empty() ? person.id
                                                : person.team;
    if (edit.sheet == "regrades.csv") edit.now["answered by"] = visit.account.name;
  }
  require_right_to(visit.account, edit);
  return edit;
}

}  // namespace

const Person& student_in(const Visit& visit, LiveClass& live) {
  const ShownNames names(visit, visit.lab().id());
  return live.person(visit.request->parameter("id"),
                     [&](const std::string& student) { return names.handle_of(student); });
}

Response marking_page(const Visit& visit) {
  LiveClass live = live_class_of(visit);
  const Json values = StudentsWork(visit, live).values();
  return visit.page(
      "marking", values.at("student"),
      {{"handle", values.at("handle")}, {"work", visit.fragment("work", values).body}});
}

Response edit_student(const Visit& visit) {
  LiveClass live = live_class_of(visit);
  const Person& person = student_in(visit, live);
  const classroom::Staff& staff = live.graded().staff();
  const classroom::RowEdit edit = edit_for(visit, person, staff);
  if (visit.request->field("version") != staff.digest_for(person)) {
    throw HttpError(409,
                    "This student's work or marks have changed since your page was loaded, so "
                    "nothing was saved. Read the page as it is now, and then save again.");
  }
  live.save_for(std::string(person.id), edit, visit.account.name);
  return visit.fragment("work", StudentsWork(visit, live).values());
}

Response students_document(const Visit& visit) {
  LiveClass live = live_class_of(visit);
  const FileSet documents = StudentsWork(visit, live).documents();
  const std::size_t number = std::strtoul(visit.request->parameter("number").c_str(), nullptr, 10);
  if (number < 1 || number > documents.size())
    throw HttpError(404, "That attempt has no such document. Reload the student's page.");
  const auto& [name, content] =
      *std::next(documents.begin(), static_cast<std::ptrdiff_t>(number) - 1);
  const std::string type = content_type_of(name);
  if (type.starts_with("text/"))
    return download("write-up" + fs::path(name).extension().string(), content);
  return {200,
          type,
          content,
          {{"Content-Security-Policy", "default-src 'none'; frame-ancestors 'self'"}}};
}

}  // namespace gpulab::server
