// The editor's page and its drafts, and the downloads for those who work elsewhere.
#include <fmt/format.h>

#include "authoring/student_folder.hpp"
#include "server/drafts.hpp"
#include "server/handlers.hpp"
#include "submission/names.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"

namespace gpulab::server {
namespace {

Drafts drafts_of(const Visit& visit) {
  return {visit.site.database, visit.account.name, visit.lab().id()};
}

// The lab's back ends that have a template.
std::vector<std::string> startable_backends(const Visit& visit) {
  const course::Assignment& lab = visit.lab().assignment();
  std::vector<std::string> names = visit.site.labs.backends_of(lab);
  std::erase_if(names, [&](const std::string& name) {
    return !fs::is_directory(lab.course_root() / "templates" / lab.id / name);
  });
  return names;
}

const course::Backend& backend_named(const Visit& visit, const std::string& name) {
  if (std::ranges::count(startable_backends(visit), name) == 0)
    throw HttpError(404, "The lab has no such template. Choose one from the list.");
  return visit.site.labs.course().backend(name);
}

Json backend_choices(const Visit& visit) {
  Json choices = Json::array();
  for (const std::string& name : startable_backends(visit))
    choices.push_back({{"name", name}, {"title", backend_named(visit, name).title}});
  return choices;
}

// The files of a template that the student edits.
FileSet template_files(const Visit& visit, const std::string& backend) {
  const course::Assignment& lab = visit.lab().assignment();
  const course::FileRules rules = lab.file_rules();
  FileSet files =
      read_folder(lab.course_root() / "templates" / lab.id / backend_named(visit, backend).name);
  std::erase_if(files, [&](const auto& file) {
    return !submission::is_taken(file.first, rules) || submission::is_junk(file.first) ||
           rules.provided.contains(file.first);
  });
  return files;
}

FileSet folder_for(const Visit& visit) {
  const course::Assignment& lab = visit.lab().assignment();
  FileSet files =
      visit.site.labs.course().starter(lab, backend_named(visit, visit.request->field("backend")));
  if (fs::is_directory(lab.datasets()))
    authoring::remove_secret_data(lab, secret_files_for(visit), files);
  authoring::add_remote_commands(Installation::beside_this_program(), lab, visit.site.url(), files);
  return files;
}

// What the Submit button says about an attempt that is made now.
std::string lateness_now(const Lab& lab, const Standing& standing) {
  const int days =
      standing.deadline ? lab.policy().days_late(classroom::time_now(), *standing.deadline) : 0;
  if (days == 0) return {};
  const std::string late = fmt::format("The deadline has passed, so this attempt is {} late.",
                                       counted(static_cast<std::size_t>(days), "day"));
  if (lab.policy().is_too_late(days)) return late + " That is too late to earn marks.";
  const double percent = lab.policy().percent_per_day.value_or(0) * days;
  return percent > 0
             ? fmt::format("{} That costs {:g}% of the marks.", late, std::min(percent, 100.0))
             : late;
}

}  // namespace

Response editor_page(const Visit& visit) {
  const Lab& lab = visit.lab();
  const Standing standing = lab.standing_of(visit.account.name);
  Json cases = Json::array();
  for (const course::Shape& shape : public_shapes(lab.assignment())) cases.push_back(shape.text());
  const std::vector<JobRecord> last = visit.site.grading.table().where(
      "account = ? AND lab = ? ORDER BY received DESC LIMIT 1", visit.account.name, lab.id());
  return visit.page("editor", "Code",
                    {{"account", visit.account.name},
                     {"backends", backend_choices(visit)},
                     {"cases", cases},
                     {"last_job", last.empty() ? "" : last[0].id},
                     {"deadline", standing.deadline ? shown_time(lab, *standing.deadline) : ""}});
}

Response get_draft(const Visit& visit) {
  const Lab& lab = visit.lab();
  const Drafts drafts = drafts_of(visit);
  std::optional<Draft> draft = drafts.current();
  if (const std::vector<std::string> backends = startable_backends(visit); !draft)
    draft = Draft{0, backends.empty() ? FileSet{} : template_files(visit, backends[0])};
  FileSet provided = lab.assignment().read_student_files();
  std::erase_if(provided, [](const auto& file) {
    return !submission::is_source(file.first) || submission::is_program(file.first);
  });
  Json earlier = drafts.earlier();
  for (Json& one : earlier)
    one["saved"] =
        shown_time(lab, classroom::Time(std::chrono::seconds(one["saved"].get<std::int64_t>())));

  const classroom::Policy& policy = lab.policy();
  const std::size_t used = visit.site.grading.attempts_of(lab, visit.account.name);
  return json_response(
      {{"version", draft->version},
       {"files", draft->files},
       {"provided", provided},
       {"earlier", earlier},
       {"next_attempt",
        fmt::format("This is attempt {}{}. Your {} attempt counts.", used + 1,
                    policy.most_attempts ? fmt::format(" of {}", *policy.most_attempts) : "",
                    policy.best_attempt ? "best" : "last")},
       {"lateness", lateness_now(lab, lab.standing_of(visit.account.name))}});
}

Response put_draft(const Visit& visit) {
  const SavedDraft saved = drafts_of(visit).save(read_draft_change(visit.request->body));
  return json_response({{"version", saved.version}, {"met_other_edit", saved.met_other_edit}});
}

Response get_earlier_draft(const Visit& visit) {
  const auto draft =
      drafts_of(visit).numbered(std::strtoll(visit.names.at("version").c_str(), nullptr, 10));
  if (!draft) throw HttpError(404, "That draft is no longer kept. Choose another.");
  return json_response({{"files", draft->files}});
}

Response get_template(const Visit& visit) {
  return json_response({{"files", template_files(visit, visit.names.at("backend"))}});
}

Response unpack_upload(const Visit& visit) {
  const Request& request = *visit.request;
  visit.site.limiter.count_job(visit.account.name);
  const Upload upload =
      read_upload(request.body, request.form, visit.lab().assignment().file_rules());
  return json_response({{"files", upload.work.files}, {"unread", upload.work.unread}});
}

Response own_computer_page(const Visit& visit) {
  (void)visit.site.grading.secret_files_of(visit.lab());  // The downloads will need them.
  return visit.page("own_computer", "Your own computer",
                    {{"backends", backend_choices(visit)}, {"url", visit.site.url()}});
}

Response download_folder(const Visit& visit) {
  const std::string& id = visit.lab().id();
  FileSet files = folder_for(visit);
  files[id + ".ipynb"] = authoring::to_notebook(visit.lab().assignment(), files);
  files[authoring::token_file] =
      fmt::format("{}\n{}\n{}\n", visit.site.url(),
                  visit.site.accounts.new_token(visit.account.name, TokenKind::folder), id);
  FileSet wrapped;
  for (auto& [name, content] : files) wrapped[fs::path(id) / name] = std::move(content);
  return download(id + ".zip", to_archive(wrapped, Packing::zip));
}

Response download_notebook(const Visit& visit) {
  return download(visit.lab().id() + ".ipynb",
                  authoring::to_notebook(visit.lab().assignment(), folder_for(visit)));
}

}  // namespace gpulab::server
