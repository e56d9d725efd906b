#include "server/staff_forms.hpp"

#include <fmt/format.h>

#include <ranges>

#include "support/display.hpp"
#include "support/text.hpp"

namespace gpulab::server {

using classroom::Record;
using classroom::RowEdit;

std::string typed_text(const std::string& field) {
  constexpr std::size_t most_bytes = 4000;
  if (field.size() > most_bytes)
    throw HttpError(400, fmt::format("That is longer than {} characters. Shorten it.", most_bytes));
  return std::string(trim(printable(replace_all(field, "\r\n", "\n"))));
}

RowEdit edit_in(const Request& request) {
  RowEdit edit{request.field("sheet")};
  const bool is_sheet =
      std::ranges::count(classroom::sheet_kinds(), edit.sheet, &classroom::SheetKind::name) > 0;
  const Json was = request.field("was").empty() ? Json::object()
                                                : Json::parse(request.field("was"), nullptr, false);
  if (!request.form || !is_sheet || !was.is_object() || !std::ranges::all_of(was, &Json::is_string))
    throw HttpError(400, "That form is damaged. Reload the page.");
  edit.was = was.get<Record>();
  if (!request.field("remove").empty()) return edit;
  edit.now = edit.was;
  constexpr std::string_view prefix = "cell:";
  for (const FormPart& part : *request.form) {
    if (part.field.starts_with(prefix))
      edit.now[typed_text(part.field.substr(prefix.size()))] = typed_text(part.content);
  }
  return edit;
}

const FormPart& uploaded_file(const Request& request) {
  if (request.form) {
    const auto found = std::ranges::find(*request.form, "file", &FormPart::field);
    if (found != request.form->end() && !found->content.empty()) return *found;
  }
  throw HttpError(400, "No file was sent, or it is empty. Go back, and choose one.");
}

std::string as_form_value(const Record& row) {
  return row.empty() ? "" : Json(row).dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool may_make(const Account& account, const RowEdit& edit) {
  if (account.is_lecturer()) return true;
  const std::set<std::string> sheets{"comments.csv", "waivers.csv", "overrides.csv",
                                     "marks.csv",    "rubric.csv",  "regrades.csv"};
  const auto is_policy = [](const Record& row) {
    return row.contains(classroom::whole_column) || std::ranges::any_of(row, [](const auto& cell) {
             // Under any heading, since a sheet's column of students may have several names.
             return classroom::Sheet::cell({0, {cell.second}}, 0) == classroom::whole_class;
           });
  };
  return sheets.contains(edit.sheet) && !is_policy(edit.was) && !is_policy(edit.now);
}

void require_right_to(const Account& account, const RowEdit& edit) {
  if (!may_make(account, edit))
    throw HttpError(403, "That changes the course's policy, so only a lecturer can do it.");
}

std::string described(const RowEdit& edit) {
  Record all = edit.now;
  all.insert(edit.was.begin(), edit.was.end());
  std::vector<std::string> cells;
  for (const auto& [heading, text] : all) {
    if (heading == "student" || heading == "setting" || heading == "attempt") continue;
    const std::string name = heading == "value" ? value_in(all, "setting") : heading;
    const std::string was = value_in(edit.was, heading);
    const std::string now = value_in(edit.now, heading);
    if (was == now) continue;
    if (edit.was.empty() || edit.now.empty()) {
      cells.push_back(fmt::format("{}: {:.300}", name, text));
    } else {
      cells.push_back(fmt::format("{}: {:.300} → {:.300}", name, was.empty() ? "none" : was,
                                  now.empty() ? "none" : now));
    }
  }
  return printable(fmt::format("{}: {}", kind_of_edit(edit), fmt::join(cells, "; ")));
}

std::string log_table(const Visit& visit, const classroom::AuditLog& log,
                      const std::vector<std::size_t>& indexes) {
  const ShownNames names(visit, visit.named_lab ? visit.lab().id() : "");
  Json lines = Json::array();
  for (const std::size_t index : indexes | std::views::reverse) {
    const auto& [time, who, change, edit] = log.lines().at(index);
    const classroom::Row* known = visit.named_lab ? visit.lab().row_of(change.student) : nullptr;
    const classroom::Row row =
        known != nullptr ? *known : classroom::Row{.student = change.student};
    const bool is_edit = !edit.sheet.empty();
    const bool repeats_edit =
        is_edit && (change.why == reason_for(edit) || change.why == value_in(edit.now, "reason"));
    lines.push_back({{"number", index + 1},
                     {"time", replace_all(time, " +00:00", "")},
                     {"who", who},
                     {"student", names.label_of(change.student)},
                     {"handle", known != nullptr ? names.handle_of(change.student) : ""},
                     {"before", replace_all(change.before, "_", " ")},
                     {"after", replace_all(change.after, "_", " ")},
                     {"why", repeats_edit ? "" : names.masked(change.why, row)},
                     {"edit", is_edit ? names.masked(described(edit), row) : ""},
                     {"can_undo", is_edit && may_make(visit.account, edit)},
                     {"can_restore", !is_edit && contains(change.before, " / ")}});
  }
  return visit
      .fragment("log_table", {{"lines", lines},
                              {"has_lines", !lines.empty()},
                              {"place", visit.named_lab ? "labs/" + visit.lab().id() : "term"}})
      .body;
}

LiveClass live_class_of(const Visit& visit) {
  return visit.site.classes.open(visit.lab(), visit.site.labs.course());
}

std::string within_term(const Visit& visit, const std::string& message) {
  return replace_all(message, visit.site.settings.term + "/", "");
}

}  // namespace gpulab::server
