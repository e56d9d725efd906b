#include "jobs/store.hpp"

#include "report/json.hpp"
#include "scoring/scoring.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/json_optional.hpp"

namespace gpulab::jobs {
namespace {

constexpr const char* never_finished =
    "Its grading never finished, or has not begun. `gpulab batch`, or the server, grades it.";

struct ResultFile {
  model::Json json;
  StoredResult stored;
};

// Returns nothing if the file is not there, or is damaged.
std::optional<ResultFile> read_result(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const std::string text = read_file(file);
  try {
    const model::Json json = model::Json::parse(text);
    return ResultFile{
        json, {model::decode<model::Result>(json), model::decode<model::Seeds>(json.at("seeds"))}};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

model::Result failed_grading(const course::Assignment& assignment, const std::string& why) {
  model::Result result{.observed = {model::all_stages(), assignment.fault_classes}};
  result.observed.grader_error = why;
  result.name_after(assignment);
  result.marks = scoring::mark(result.observed, assignment.rubric);
  return result;
}

// The files are kept unpacked, so that staff can read them.
std::string Store::keep(const submission::Submission& submission,
                        const std::function<void(const fs::path&)>& set_aside) const {
  std::string key = key_of(submission);
  const fs::path place = folder_ / "submissions" / key;
  if (fs::is_directory(place) && read_folder(place) != submission.files)
    set_aside(place.lexically_relative(folder_));
  if (!fs::is_directory(place)) {
    make_private_folder(place.parent_path());
    const TemporaryFolder draft(place.parent_path());
    for (const auto& [name, content] : submission.files) write_file(draft.path() / name, content);
    std::error_code failure;
    fs::rename(draft.path(), place, failure);
    // Another process may have kept the same submission meanwhile.
    if (!fs::is_directory(place))
      throw fs::filesystem_error("keeping a submission", place, failure);
  }
  if (submission.problem || !submission.unread.empty()) {
    replace_private_file(place.string() + ".json",
                         nlohmann::json{{"problem", submission.problem},
                                        {"unreadable", submission.unreadable},
                                        {"unread", submission.unread}}
                             .dump(2));
  }
  return key;
}

submission::Submission Store::submission(const std::string& key) const {
  const fs::path place = folder_ / "submissions" / key;
  submission::Submission kept{place, fs::is_directory(place) ? read_folder(place) : FileSet{}};
  if (const fs::path note = place.string() + ".json"; fs::exists(note)) {
    const auto json = nlohmann::json::parse(read_file(note));
    json.at("problem").get_to(kept.problem);
    kept.unread = json.value("unread", std::vector<std::string>{});
    kept.unreadable = json.at("unreadable");
  }
  if (key_of(kept) != key) {
    throw GraderError(place.string() + " has been changed. `gpulab batch` will put it back.");
  }
  return kept;
}

fs::path Store::result_file(const Key& key) const {
  return folder_ / "results" / (key.name() + ".json");
}

fs::path Store::error_file(const Key& key) const {
  return folder_ / "errors" / (key.name() + ".json");
}

fs::path Store::file_of(const Key& key) const {
  return (fs::exists(result_file(key)) ? result_file(key) : error_file(key))
      .lexically_relative(folder_);
}

void Store::save(const Key& key, const model::Result& result, const model::Seeds& seeds) const {
  model::Json json = report::json_of(result);
  json["key"] = nlohmann::json(key);
  json["seeds"] = model::encode(seeds);
  const bool is_final = !result.observed.grader_error && !result.observed.machine_was_busy;
  replace_private_file(is_final ? result_file(key) : error_file(key), model::dump(json));
}

bool Store::has_result(const Key& key) const { return read_result(result_file(key)).has_value(); }

std::optional<fs::file_time_type> Store::time_of_error(const Key& key) const {
  std::error_code missing;
  const fs::file_time_type time = fs::last_write_time(error_file(key), missing);
  return missing ? std::nullopt : std::optional(time);
}

void Store::save_unfinished(const Key& key, const course::Assignment& assignment) const {
  forget_error(key);
  save(key, failed_grading(assignment, never_finished), {});
}

void Store::forget_error(const Key& key) const { fs::remove(error_file(key)); }

void Store::retire(const Key& key, const fs::path& to) const {
  const fs::path file = result_file(key);
  if (!fs::exists(file) || fs::exists(to / file.filename())) return;
  make_private_folder(to);
  fs::rename(file, to / file.filename());
}

StoredResult Store::load(const Key& key, const course::Assignment& assignment) const {
  StoredResult stored;
  model::Result& result = stored.result;
  if (std::optional<ResultFile> file = read_result(folder_ / file_of(key))) {
    stored = std::move(file->stored);
  } else {
    result = failed_grading(assignment, never_finished);
  }
  result.name_after(assignment);
  result.submission = submission(key.submission);
  result.marks = scoring::mark(result.observed, assignment.rubric);
  return stored;
}

void Store::update_marks(const Key& key, const model::Marks& marks) const {
  const fs::path path = folder_ / file_of(key);
  std::optional<ResultFile> file = read_result(path);
  if (!file) return;
  file->json.update(report::in_words(model::encode(marks)));
  replace_private_file(path, model::dump(file->json));
}

bool Store::used_another_secret(const Key& key, const std::string& secret) const {
  const std::optional<ResultFile> file = read_result(folder_ / file_of(key));
  if (!file || file->stored.seeds.empty()) return false;
  const auto& [name, seed] = *file->stored.seeds.begin();
  return seed != plugin::Seed{derive_number(secret, name)};
}

}  // namespace gpulab::jobs
