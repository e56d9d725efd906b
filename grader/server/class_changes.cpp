// Changes that may move many marks: to a policy, a rubric item or a roster, a waiver for the whole
// class, a download, and undoing a line of the log. Each shows what it would do, and waits to be
// confirmed. A route with no lab changes the term's own sheets.
#include <fmt/format.h>

#include <ranges>

#include "classroom/batch.hpp"
#include "classroom/canvas_times.hpp"
#include "classroom/collected.hpp"
#include "classroom/proposal.hpp"
#include "server/handlers.hpp"
#include "server/staff_forms.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::server {
namespace {

using classroom::Record;
using classroom::RowEdit;

fs::path folder_changed_by(const Visit& visit) {
  return visit.named_lab ? visit.lab().folder() : fs::path(visit.site.settings.term);
}

fs::path sheets_changed_by(const Visit& visit) {
  return visit.named_lab ? visit.lab().sheets() : folder_changed_by(visit) / "staff";
}

std::string address_of_place(const Visit& visit) {
  return visit.named_lab ? "/staff/labs/" + visit.lab().id() : "/staff/term";
}

std::vector<RowEdit> edits_of_settings(const Visit& visit) {
  const std::map<std::string, std::string> settings = settings_in(sheets_changed_by(visit));
  if (visit.request->field("version") != version_of(settings)) {
    throw HttpError(409,
                    "The policy has changed since your page was loaded, so nothing was saved. "
                    "Go back, reload the page, and make your change again.");
  }
  const auto record_of = [](const std::string& name, const std::string& value) {
    return value.empty() ? Record{} : Record{{"setting", name}, {"value", value}};
  };
  std::vector<RowEdit> edits;
  for (const FormPart& part : visit.request->form.value_or(std::vector<FormPart>{})) {
    if (!part.field.starts_with("setting:")) continue;
    const std::string name =
        classroom::as_setting_name(part.field.substr(part.field.find(':') + 1));
    const RowEdit edit{"policy.csv", record_of(name, value_in(settings, name)),
                       record_of(name, typed_text(part.content))};
    if (edit.was != edit.now) edits.push_back(edit);
  }
  return edits;
}

// A mark that no edit has moved, as after a regrade, is put back with an override.
RowEdit override_restoring(const Visit& visit, const classroom::Change& change) {
  const std::vector<std::string> words = split(change.before);
  const auto score = classroom::to_number(words.size() >= 3 ? words[0] : "");
  const double most = classroom::to_number(words.size() >= 3 ? words[2] : "").value_or(0);
  if (!score || most <= 0) throw HttpError(400, "There was no mark before that line of the log.");
  LiveClass live = live_class_of(visit);
  const ShownNames names(visit, visit.lab().id());
  const classroom::Person& person =
      live.person(change.student, [&](const std::string& id) { return names.handle_of(id); });
  const classroom::Staff& staff = live.graded().staff();
  const double total = staff.maxima().at(classroom::total_section);
  RowEdit edit{"overrides.csv",
               {},
               {{"student", person.id},
                {"score", classroom::marks_text(model::to_hundredths(*score * total / most))},
                {"reason", "Your earlier mark has been restored."}}};
  const auto& overrides = staff.about(person).overrides;
  if (const auto own = overrides.find(classroom::total_section);
      own != overrides.end() &&
      person.aliases.contains(classroom::as_alias(value_in(own->second.row, "student"))))
    edit.was = own->second.row;
  return edit;
}

void plan_undo(const Visit& visit, PendingChange& change) {
  const classroom::AuditLog log(folder_changed_by(visit));
  const std::size_t number = std::strtoul(visit.request->field("undo").c_str(), nullptr, 10);
  if (number < 1 || number > log.lines().size())
    throw HttpError(404, "The log has no such line. Reload the page.");
  const classroom::AuditLine& line = log.lines()[number - 1];
  if (line.edit.sheet.empty() && !visit.named_lab)
    throw HttpError(400, "That line of the log is not an edit.");
  change.edits = {line.edit.sheet.empty() ? override_restoring(visit, line.change)
                                          : line.edit.reversed()};
  change.why = fmt::format("Undoes what {} did at {}", line.who, line.time);
}

// An account has a student's id, and finds their marks by it.
void require_same_ids(Site& site, const classroom::Roster& roster) {
  for (const Json& row :
       site.database.rows("SELECT name FROM accounts WHERE NOT is_staff AND NOT is_revoked")) {
    const std::string name = row.at("name");
    const std::vector<classroom::Person*> found = roster.with_id(name);
    if (found.empty() || classroom::as_alias(found[0]->id) == classroom::as_alias(name)) continue;
    throw UsageError(fmt::format(
        "{0} has an account, but this roster gives them the id {1}, so they would not find their "
        "marks. Use a roster whose column `student` has {0}.",
        name, found[0]->id));
  }
}

// Throws UsageError if the change would leave a sheet that cannot be read.
std::map<std::string, std::vector<classroom::Change>> moves_of(const Visit& visit,
                                                               const PendingChange& change) {
  Site& site = visit.site;
  const fs::path sheets = sheets_changed_by(visit);
  make_private_folder(sheets);
  classroom::SheetFiles drafts;
  std::vector<RowEdit> edits = change.edits;
  apply_edits(edits, sheets, drafts);
  if (change.roster) drafts.set_draft(sheets / "roster.csv", *change.roster);
  const classroom::Policy policy = classroom::read_policy(sheets / "policy.csv", drafts);
  const classroom::Roster roster(sheets / "roster.csv", policy, drafts);
  if (change.roster && !roster.is_given()) throw UsageError("That roster lists nobody.");
  if (change.roster) require_same_ids(site, roster);

  std::map<std::string, std::vector<classroom::Change>> moves;
  const bool is_for_all_labs = !visit.named_lab || policy.slip_days > 0;
  classroom::SlipDays spent;
  for (const fs::path& folder : is_for_all_labs
                                    ? classroom::labs_in_order(site.settings.term, drafts)
                                    : std::vector{visit.lab().folder()}) {
    const std::optional<Lab> lab = site.labs.find(folder.filename());
    if (!lab) continue;
    const LiveClass live = site.classes.open(*lab, site.labs.course());
    // Another lab's broken sheet must not stop the marking of this one.
    if (visit.named_lab && lab->id() != change.lab && !live.problem().empty()) {
      for (const auto& [student, days] : classroom::slip_days_spent_in(folder))
        spent[student] += days;
      continue;
    }
    auto own = live.moves_with(drafts, spent);
    if (!own.empty()) moves[lab->id()] = std::move(own);
  }
  return moves;
}

// The roster that is replaced is kept, so that the change can be undone.
std::string replace_roster(const Visit& visit, const std::string& text) {
  const fs::path file = sheets_changed_by(visit) / "roster.csv";
  const fs::path kept =
      fs::path("history") / fmt::format("roster-{}.csv", random_name(1).substr(0, 8));
  const FileLock no_invitations(fs::path(visit.site.settings.term) / ".invite.lock");
  if (fs::exists(file)) replace_private_file(folder_changed_by(visit) / kept, read_file(file));
  classroom::SheetFiles drafts;
  drafts.set_draft(file, text);
  drafts.save_drafts();
  return "A roster was uploaded. The one before it is kept as " + kept.string();
}

FileLock lock_for_download(const Lab& lab) {
  make_private_folder(lab.folder());
  return classroom::lock_class_folder(
      classroom::open_class_folder(lab.folder()), [](std::string_view /*what*/) {
        throw HttpError(503,
                        "This class is being graded, so nothing was saved. Try again in a minute.");
      });
}

void save_change(const Visit& visit, PendingChange change) {
  Site& site = visit.site;
  const std::string& who = visit.account.name;
  if (change.roster) change.why = replace_roster(visit, *change.roster);
  if (change.download) {
    const FileLock no_grading = lock_for_download(visit.lab());
    classroom::Collected(visit.lab().folder()).remember_source(*change.download);
    site.grading.take_over_grading(change.lab);
  }
  if (!visit.named_lab || change.edits.empty()) {
    const FileLock no_edits = classroom::lock_sheets(folder_changed_by(visit));
    classroom::AuditLog log(folder_changed_by(visit));
    log.record_edits_by_hand(sheets_changed_by(visit));
    classroom::SheetFiles drafts;
    apply_edits(change.edits, sheets_changed_by(visit), drafts);
    drafts.save_drafts();
    if (change.edits.empty()) change.edits.emplace_back();
    for (const RowEdit& edit : std::exchange(change.edits, {}))
      log.append({{.who = who, .change = {.why = change.why}, .edit = edit}});
  }
  if (visit.named_lab) change.moves.try_emplace(change.lab);
  for (const auto& [id, moves] : change.moves) {
    if (const std::optional<Lab> lab = site.labs.find(id)) {
      site.classes.open(*lab, site.labs.course())
          .save(id == change.lab ? change.edits : std::vector<RowEdit>{}, moves, who, change.why);
    }
  }
}

Response ask_to_confirm(const Visit& visit, PendingChange change, Json effects) {
  for (const RowEdit& edit : change.edits) {
    const std::string student = ShownNames(visit, change.lab).label_of(edit.student());
    effects.push_back(
        (student.empty()
             ? ""
             : (student == classroom::whole_class ? "The whole class" : student) + ". ") +
        described(edit));
    if (visit.named_lab && value_in(edit.now, "setting") == "marks released") {
      const auto waiting =
          std::ranges::count_if(live_class_of(visit).rows(), &classroom::Row::waits_for_staff);
      effects.push_back(fmt::format("The review queue has {}.",
                                    counted(static_cast<std::size_t>(waiting), "student")));
    }
  }
  Json moves = Json::array();
  for (const auto& [lab, changes] : change.moves) {
    for (Json& move : move_values(visit, lab, changes)) moves.push_back(std::move(move));
  }
  change.id = random_name(2);
  const Json values{{"effects", effects},
                    {"moves", visit
                                  .fragment("moves", {{"moves", moves},
                                                      {"count", moves.size()},
                                                      {"has_moves", !moves.empty()}})
                                  .body},
                    {"is_download", change.download.has_value()},
                    {"change", change.id},
                    {"place", address_of_place(visit)},
                    {"back", change.back}};
  visit.site.pending.keep(visit.account.name, std::move(change));
  return visit.page("confirm", "Confirm", values);
}

PendingChange new_change(const Visit& visit) {
  const std::string back = visit.request->field("back");
  const bool is_page = back == "rubric" || back == "settings" || back == "log";
  return {.lab = visit.named_lab ? visit.lab().id() : "",
          .back = address_of_place(visit) + (visit.named_lab && is_page ? "/" + back : "")};
}

// Returns what it has found, in words.
Json plan_download(const Visit& visit, const FormPart& upload, PendingChange& change) {
  const Lab& lab = visit.lab();
  const FileLock no_grading = lock_for_download(lab);
  const TemporaryFolder scratch(lab.folder());
  const fs::path file = scratch.path() / "upload";
  write_file(file, upload.content);
  classroom::OwnFiles own(lab.folder());
  try {
    change.download =
        classroom::read_attempts(file, lab.folder(), lab.assignment(), lab.policy().calendar, own);
  } catch (const UsageError& error) {
    throw UsageError(replace_all(error.what(), file.string(), printable(upload.file)));
  }
  const classroom::Intake& intake = *change.download;
  change.why = fmt::format("{} was uploaded: {}, with {}", printable(upload.file),
                           intake.description, counted(intake.entries.size(), "submission"));
  Json effects = Json::array({change.why + "."});
  if (const auto earlier = classroom::Collected(lab.folder()).remembered_source();
      earlier && !earlier->entries.empty()) {
    effects.push_back(fmt::format("It takes the place of {}, which has {}.", earlier->description,
                                  counted(earlier->entries.size(), "submission")));
  }
  for (const std::string& stray : intake.strays | std::views::take(20))
    effects.push_back(printable(stray));
  return effects;
}

}  // namespace

std::map<std::string, std::string> settings_in(const fs::path& sheets) {
  std::map<std::string, std::string> settings;
  for (const Record& record : classroom::records_in(classroom::StaffSheet(sheets / "policy.csv")))
    settings[record.at("setting")] = record.at("value");
  return settings;
}

std::string version_of(const std::map<std::string, std::string>& settings) {
  return digest(as_form_value(settings)).substr(0, 24);
}

Json move_values(const Visit& visit, const std::string& lab,
                 const std::vector<classroom::Change>& changes) {
  const ShownNames names(visit, lab);
  std::map<std::string, Json> moves;
  for (const auto& [student, before, after, why] : changes) {
    Json& move = moves[names.order_of(student)] = names.values_of(student);
    move.update({{"lab_id", lab},
                 {"before", replace_all(before, "_", " ")},
                 {"after", replace_all(after, "_", " ")},
                 {"why", why}});
  }
  Json values = Json::array();
  for (auto& [order, move] : moves) values.push_back(std::move(move));
  return values;
}

Response propose_change(const Visit& visit) {
  const Request& request = *visit.request;
  PendingChange change = new_change(visit);
  if (!request.field("undo").empty()) {
    plan_undo(visit, change);
  } else if (request.field("sheet") != "rubric.csv" && !visit.account.is_lecturer()) {
    throw HttpError(403, "That change is for the whole class, so only a lecturer can make it.");
  } else if (request.field("sheet") == "policy.csv") {
    change.edits = edits_of_settings(visit);
    change.why = "The policy was changed";
  } else {
    change.edits = {edit_in(request)};
    change.why = reason_for(change.edits[0]);
  }
  for (const RowEdit& edit : change.edits) {
    require_right_to(visit.account, edit);
    if (edit.sheet == "roster.csv" || (!visit.named_lab && edit.sheet != "policy.csv"))
      throw HttpError(400, "That sheet cannot be edited here. Reload the page.");
  }
  const std::string back = change.back;
  if (change.edits.empty()) return redirect_to(back);
  change.moves = moves_of(visit, change);
  if (!change.moves.empty() || change.edits[0].sheet != "rubric.csv")
    return ask_to_confirm(visit, std::move(change), Json::array());
  save_change(visit, std::move(change));
  return redirect_to(back);
}

Response propose_upload(const Visit& visit) {
  const FormPart& upload = uploaded_file(*visit.request);
  PendingChange change = new_change(visit);
  const std::string name = lower_case(upload.file);
  if (visit.named_lab && name.ends_with(".json")) {
    classroom::CanvasAttempts attempts;
    classroom::read_canvas_reply(printable(upload.file), upload.content, attempts);
    const fs::path file = visit.lab().sheets() /
                          fmt::format("submissions-{}.json", digest(upload.content).substr(0, 8));
    replace_private_file(file, upload.content);
    change.why = "Canvas's times were uploaded, as " + file.filename().string();
    const std::string back = change.back;
    save_change(visit, std::move(change));
    return redirect_to(back);
  }
  if (visit.named_lab && !name.ends_with(".csv")) {
    Json effects = plan_download(visit, upload, change);
    return ask_to_confirm(visit, std::move(change), std::move(effects));
  }
  change.roster = upload.content;
  change.moves = moves_of(visit, change);
  return ask_to_confirm(visit, std::move(change),
                        Json::array({printable(upload.file) +
                                     " takes the place of the roster, of which a copy is kept."}));
}

Response confirm_change(const Visit& visit) {
  std::optional<PendingChange> change =
      visit.site.pending.take(visit.account.name, visit.request->field("change"));
  if (!change || change->lab != (visit.named_lab ? visit.lab().id() : "")) {
    throw HttpError(409,
                    "That change is no longer waiting: it has been saved already, or you have "
                    "started another. See the log, and make it again if need be.");
  }
  if (!change->download) {
    if (auto moves = moves_of(visit, *change); moves != change->moves) {
      change->moves = std::move(moves);
      return ask_to_confirm(visit, *std::move(change),
                            Json::array({"Nothing was saved, because marks have changed meanwhile. "
                                         "This is what the change would do now."}));
    }
  }
  const std::string back = change->back;
  save_change(visit, *std::move(change));
  return redirect_to(back);
}

// With a version, it confirms the marks that a change of the lab's files would give.
Response grade_again(const Visit& visit) {
  const Lab& lab = visit.lab();
  if (const std::string version = visit.request->field("version"); !version.empty()) {
    const auto proposal = classroom::read_proposal(lab.folder());
    if (!proposal || proposal->version != version)
      throw HttpError(
          409, "The lab has changed again since your page was loaded. Go back, and reload it.");
    classroom::confirm_proposal(lab.folder(), version, visit.account.name);
    visit.site.grading.queue_marking(lab.id());
  } else if (lab.marks()) {
    visit.site.grading.take_over_grading(lab.id());
  }
  return redirect_to(address_of_place(visit));
}

}  // namespace gpulab::server
