// A lecturer's pages: the settings of a lab and of the term, and the term's gradebook.
#include <fmt/format.h>

#include "classroom/proposal.hpp"
#include "classroom/term_marks.hpp"
#include "server/handlers.hpp"
#include "server/staff_forms.hpp"
#include "support/display.hpp"
#include "support/text.hpp"

namespace gpulab::server {
namespace {

using SettingFor = classroom::PolicySetting::For;

// A setting that belongs elsewhere is shown only if it has a value here.
std::string settings_form(const Visit& visit, const fs::path& sheets, SettingFor place) {
  const std::map<std::string, std::string> own = settings_in(sheets);
  const std::map<std::string, std::string> of_term =
      settings_in(fs::path(visit.site.settings.term) / "staff");
  Json settings = Json::array();
  for (const auto& [name, note, usual_place] : classroom::policy_settings()) {
    if (usual_place != SettingFor::both && usual_place != place && !own.contains(name)) continue;
    settings.push_back({{"name", name},
                        {"note", note},
                        {"value", value_in(own, name)},
                        {"inherited", place == SettingFor::lab ? value_in(of_term, name) : ""}});
  }
  return visit
      .fragment("settings_form", {{"settings", settings},
                                  {"version", version_of(own)},
                                  {"place", visit.named_lab ? "labs/" + visit.lab().id() : "term"}})
      .body;
}

std::vector<Lab> labs_with_marks(Site& site) {
  std::vector<Lab> labs;
  for (const fs::path& folder : classroom::labs_in_order(site.settings.term)) {
    if (!classroom::has_class_marks(folder)) continue;
    std::optional<Lab> lab = site.labs.find(folder.filename());
    if (!lab || !lab->marks()) {
      throw UsageError(
          fmt::format("{} has marks, but this server does not have that lab or cannot read it. "
                      "`gpulab term` can add up the term.",
                      folder.string()));
    }
    labs.push_back(*std::move(lab));
  }
  return labs;
}

classroom::TermMarks term_marks_of(Site& site, const std::vector<Lab>& labs) {
  std::vector<classroom::TermLab> marked;
  marked.reserve(labs.size());
  for (const Lab& lab : labs) marked.push_back({lab.marks(), lab.policy()});
  return classroom::add_up_term(*site.labs.roster(), std::move(marked));
}

classroom::TermMarks final_term_marks(Site& site) {
  const std::vector<Lab> labs = labs_with_marks(site);
  if (labs.empty()) throw HttpError(404, "There is no gradebook until work has been graded.");
  for (const Lab& lab : labs) require_up_to_date(lab);
  return term_marks_of(site, labs);
}

Json gradebook_values(const Visit& visit) try {
  const std::vector<Lab> labs = labs_with_marks(visit.site);
  const classroom::TermMarks term = term_marks_of(visit.site, labs);
  Json values{{"notes", term.notes}, {"has_marks", !labs.empty()}};
  for (const Lab& lab : labs) {
    values["labs"].push_back(
        {{"id", lab.id()}, {"weight", classroom::marks_text(lab.policy().weight)}});
    if (const std::string status = visit.site.grading.marking_status_of(lab.id()); !status.empty())
      values["notes"].push_back(lab.id() + ": " + within_term(visit, status));
  }
  for (const classroom::TermRow& student : term.rows) {
    Json cells = Json::array();
    for (const classroom::Row* row : student.labs) {
      cells.push_back({{"mark", row != nullptr ? classroom::marks_text(row->firm_score) : ""},
                       {"waits", row != nullptr && !row->review.empty()}});
    }
    values["rows"].push_back({{"student", student.student},
                              {"name", student.name},
                              {"cells", cells},
                              {"slip_days", student.slip_days_used},
                              {"total", classroom::marks_text(student.total)}});
  }
  return values;
} catch (const UsageError& error) {
  return {{"notes", Json::array({within_term(visit, error.what())})}};
}

classroom::Platform platform_named(const std::string& name) {
  if (const auto platform = from_name<classroom::Platform>(name)) return *platform;
  throw HttpError(404, "There is no such platform. Choose Canvas, Moodle or Brightspace.");
}

fs::path exported_file_of(const Site& site, classroom::Platform platform) {
  return fs::path(site.settings.term) / "export" / (name_of(platform) + ".csv");
}

}  // namespace

void require_up_to_date(const Lab& lab) {
  if (classroom::read_proposal(lab.folder())) {
    throw HttpError(
        409,
        lab.id() +
            " has changed, and its new marks are not confirmed yet. See the page of its class.");
  }
  if (classroom::digest_of_sheets(lab.sheets()) != lab.marks()->sheets_digest) {
    throw HttpError(503, lab.id() +
                             "'s gradebook does not have the latest edits yet. Try again in a few "
                             "seconds. If that fails too, the page of its class says why.");
  }
}

Response settings_page(const Visit& visit) {
  const Lab& lab = visit.lab();
  const ShownNames names(visit, lab.id());
  Json extensions = Json::array();
  for (const classroom::Record& row :
       classroom::records_in(classroom::StaffSheet(lab.sheets() / "extensions.csv"))) {
    extensions.push_back({{"student", names.label_of(value_in(row, "student"))},
                          {"until", row.contains("days") ? row.at("days") + " days more"
                                                         : value_in(row, "deadline")},
                          {"reason", value_in(row, "reason")},
                          {"was", as_form_value(row)}});
  }
  return visit.page("settings", "Settings",
                    {{"form", settings_form(visit, lab.sheets(), SettingFor::lab)},
                     {"extensions", extensions},
                     {"can_take_over", lab.marks() && !visit.site.grading.grades(lab.id())}});
}

Response term_page(const Visit& visit) {
  const fs::path term = visit.site.settings.term;
  const classroom::AuditLog log = [&] {
    const FileLock no_edits = classroom::lock_sheets(term);
    classroom::AuditLog read(term);
    read.record_edits_by_hand(term / "staff");
    return read;
  }();
  Json values = gradebook_values(visit);
  values.update(log_values(visit, log));
  values.update({{"form", settings_form(visit, term / "staff", SettingFor::term)},
                 {"roster_size", counted(visit.site.labs.roster()->people().size(), "student")}});
  return visit.page("term", "The term", std::move(values));
}

Response term_gradebook(const Visit& visit) {
  return download("gradebook.csv", to_gradebook(final_term_marks(visit.site)));
}

Response export_term(const Visit& visit) {
  const classroom::Platform platform = platform_named(visit.request->field("platform"));
  const classroom::TermMarks term = final_term_marks(visit.site);
  const TemporaryFolder scratch(visit.site.settings.term);
  fs::path sheet = fs::path(visit.site.settings.term) / "staff/roster.csv";
  const bool is_uploaded = !visit.request->field("file").empty();
  if (is_uploaded) write_file(sheet = scratch.path() / "sheet", visit.request->field("file"));
  try {
    const classroom::Export done = classroom::fill_in_term(term, platform, sheet);
    replace_private_file(exported_file_of(visit.site, platform), done.sheet);
    Json notes = term.notes;
    for (const std::string& note : done.notes) notes.push_back(printable(note));
    return visit.page("exported", "Export",
                      {{"platform", name_of(platform)},
                       {"filled", counted(done.filled, "mark")},
                       {"notes", notes}});
  } catch (const UsageError& error) {
    throw UsageError(is_uploaded ? replace_all(error.what(), sheet.string(), "The file")
                                 : fmt::format("Choose the file from your platform's Grades, "
                                               "Export. The roster will not do in its place: {}",
                                               error.what()));
  }
}

Response exported_term(const Visit& visit) {
  const fs::path file = exported_file_of(visit.site, platform_named(visit.names.at("platform")));
  if (!fs::exists(file))
    throw HttpError(404, "There is no such export. Make it on the term's page.");
  return download(file.filename(), read_file(file));
}

Response invite_roster(const Visit& visit) {
  Site& site = visit.site;
  const auto roster = site.labs.roster();
  std::string text = "student,name,email,link\n";
  site.database.transaction([&] {
    for (const classroom::Person& person : roster->people()) {
      const Account account = site.accounts.named(person.id).value_or(Account{person.id});
      if (account.is_staff || site.accounts.is_revoked(person.id)) continue;
      site.accounts.admit(account);
      text += classroom::csv_line(
          {person.id, person.name, person.email,
           fmt::format("{}/join/{}", site.url(),
                       site.accounts.new_token(account.name, TokenKind::invitation))});
    }
  });
  return download("invitations.csv", text);
}

}  // namespace gpulab::server
