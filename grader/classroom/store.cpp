#include "classroom/store.hpp"

#include <fmt/format.h>

#include "classroom/serial.hpp"
#include "execution/instruments.hpp"
#include "protocol/wire.hpp"
#include "report/json_tree.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

std::string short_digest(std::string_view bytes) { return digest(bytes).substr(0, 24); }

std::string key_of(const submission::Submission& submission) {
  std::string note = submission.problem.value_or("");
  for (const std::string& file : submission.unread) note += "\n" + file;
  return note.empty() ? submission.hash().substr(0, 24) : short_digest(submission.hash() + note);
}

std::string grader_digest(const Installation& installation) {
  std::string parts = protocol::encode(execution::sdk_files(installation));
  for (const fs::path& file : {installation.program(), installation.supervisor(),
                               installation.interposer(), installation.simulator()}) {
    parts += digest(read_file(file));
  }
  return short_digest(parts);
}

std::string backend_digest(const course::Assignment& assignment, const course::Backend& backend) {
  std::string parts = backend.name + read_file(backend.folder / "backend.xml");
  if (backend.hooks) parts += protocol::encode(execution::with_headers(*backend.hooks));
  for (const char* name : {"naive", "handout", "tuned"}) {
    if (const course::Reference* rung = assignment.reference_set(backend.name)->find(name)) {
      parts += submission::read_submission(rung->folder, assignment.file_rules()).hash();
    }
  }
  return parts;
}

// Nothing if it is not there, or is damaged.
std::optional<report::Json> read_result(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const std::string text = read_file(file);
  try {
    report::Json json = report::Json::parse(text);
    (void)report::result_from(json);
    return json.contains("seeds") ? std::optional(std::move(json)) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string Key::name() const {
  return submission + "-" + digest(assignment + secret + grader + device).substr(0, 16);
}

const course::Backend* backend_for(const execution::LabBuilders& builders,
                                   const submission::Submission& submission,
                                   const grading::Options& options) {
  if (submission.problem) return nullptr;
  const std::vector<const course::Backend*> fitting =
      options.backend ? std::vector{&builders.course().backend(*options.backend)}
                      : submission::detect_backends(submission.files, builders.course().backends());
  return fitting.size() == 1 && builders.assignment().reference_set(fitting[0]->name) != nullptr
             ? fitting[0]
             : nullptr;
}

grading::Options options_for(const course::Backend* backend, grading::Options options) {
  if (backend != nullptr && options.device && !backend->runs_on(*options.device))
    options.device.reset();
  return options;
}

Keys::Keys(execution::LabBuilders& builders, grading::Options options, Place place)
    : builders_(&builders), options_(std::move(options)), place_(place) {
  known_[nullptr] = {
      .assignment = short_digest(execution::digest_of_problems(builders.assignment()) +
                                 options_.backend.value_or("")),
      .secret = short_digest(protocol::encode(options_.seeds)),
      .grader = grader_digest(builders.host().installation)};
}

std::string Keys::device_of(const course::Backend& backend) const {
  const auto wanted = options_for(&backend, options_).device;
  if (place_ == Place::cluster) return "cluster " + (wanted ? name_of(*wanted) : "");
  try {
    const execution::Toolchain& toolchain = builders_->for_backend(backend, wanted).toolchain();
    std::set<std::string> names;
    for (const execution::Device& device : toolchain.devices())
      names.insert(name_of(device.kind) + device.name);
    if (toolchain.is_simulated()) names.insert(course::to_xml(backend.simulated));
    // A CPU's times depend on how many of its cores there are.
    const bool on_cpu = toolchain.device().kind == course::DeviceKind::cpu;
    return fmt::format("{} {} {}", fmt::join(names, " "), on_cpu ? toolchain.cores() : 0,
                       toolchain.compiler().version());
  } catch (const GraderError&) {
    return "none";  // Each of its gradings will say why.
  }
}

Key Keys::of(const std::string& submission, const course::Backend* backend) {
  if (!known_.contains(backend)) {
    Key key = known_.at(nullptr);
    key.assignment =
        short_digest(key.assignment + backend_digest(builders_->assignment(), *backend));
    const bool has_oclgrind = backend->uses_oclgrind && execution::find_oclgrind();
    key.device = short_digest(device_of(*backend) + (has_oclgrind ? " Oclgrind" : ""));
    known_[backend] = key;
  }
  Key key = known_.at(backend);
  key.submission = submission;
  return key;
}

// The files lie in a folder, for staff to read.
std::string Store::keep(const submission::Submission& submission, OwnFiles& own) const {
  std::string key = key_of(submission);
  const fs::path place = folder_ / "submissions" / key;
  if (fs::is_directory(place) && read_folder(place) != submission.files)
    own.set_aside(place.lexically_relative(folder_));
  if (!fs::is_directory(place)) {
    make_private_folder(place.parent_path());
    const TemporaryFolder draft(place.parent_path());
    for (const auto& [name, content] : submission.files) write_file(draft.path() / name, content);
    fs::rename(draft.path(), place);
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

void Store::save(const Key& key, const grading::Result& result, const grading::Seeds& seeds) const {
  report::Json json = report::json_of(result);
  const auto& timed_seed = result.observed.timed_seed;
  json["key"] = nlohmann::json(key);
  // As text, since many readers of JSON keep only 53 bits of a number.
  json["seeds"] = report::Json::object();
  for (const auto& [purpose, seed] : seeds) json["seeds"][purpose] = std::to_string(seed);
  if (timed_seed) json["timed_seed"] = std::to_string(static_cast<std::uint64_t>(*timed_seed));
  const bool is_final = !result.observed.grader_error && !result.observed.machine_was_busy;
  replace_private_file(is_final ? result_file(key) : error_file(key), report::dump(json));
}

bool Store::has_result(const Key& key) const { return read_result(result_file(key)).has_value(); }

void Store::forget_error(const Key& key) const { fs::remove(error_file(key)); }

void Store::retire(const Key& key, const fs::path& to) const {
  const fs::path file = result_file(key);
  if (!fs::exists(file) || fs::exists(to / file.filename())) return;
  make_private_folder(to);
  fs::rename(file, to / file.filename());
}

StoredResult Store::load(const Key& key, const course::Assignment& assignment) const {
  StoredResult record;
  grading::Result& result = record.result;
  if (const std::optional<report::Json> json = read_result(folder_ / file_of(key))) {
    result = report::result_from(*json);
    for (const auto& [purpose, seed] : json->at("seeds").items()) {
      record.seeds[purpose] = std::stoull(seed.get<std::string>());
    }
    if (json->contains("timed_seed")) {
      result.observed.timed_seed = plugin::Seed{std::stoull(json->value("timed_seed", ""))};
    }
  } else {
    result.observed = {grading::all_stages(), assignment.fault_classes};
    result.observed.grader_error = "Its grading never finished.";
  }
  result.title = assignment.title;
  result.submission = submission(key.submission);
  result.marks = grading::mark(result.observed, assignment.rubric);
  return record;
}

void Store::update_marks(const Key& key, const grading::Marks& marks) const {
  const fs::path file = folder_ / file_of(key);
  std::optional<report::Json> json = read_result(file);
  if (!json) return;
  json->update(report::json_of(marks));
  replace_private_file(file, report::dump(*json));
}

bool Store::used_another_secret(const Key& key, const std::string& secret) const {
  const std::optional<report::Json> json = read_result(folder_ / file_of(key));
  if (!json || json->at("seeds").empty()) return false;
  const auto seed = json->at("seeds").begin();
  return seed.value() != std::to_string(derive_number(secret, seed.key()));
}

}  // namespace gpulab::classroom
