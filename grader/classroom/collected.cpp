#include "classroom/collected.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/json_optional.hpp"

namespace gpulab::classroom {
namespace {

// A delivery's name never starts with a dot.
constexpr const char* source_file = ".source";

Entry entry_for(const Delivery& delivery, const fs::path& archive) {
  Entry entry{.origin = Entry::Origin::drop_box,
              .id = delivery.owner,
              .source = delivery.file,
              .parts = {{"delivery" + delivery.extension, archive}},
              .time = delivery.time,
              .is_from_server = !delivery.job.empty()};
  if (delivery.claimed != delivery.owner) {
    entry.doubts.push_back(
        fmt::format("The file belongs to {}, but is named for {}. A copy of a drop box loses its "
                    "owners and times.",
                    delivery.owner, delivery.claimed));
  }
  return entry;
}

Time time_of(const nlohmann::json& since_1970) {
  return Time(std::chrono::seconds(since_1970.get<std::int64_t>()));
}

}  // namespace

std::vector<std::string> Collected::names() const {
  std::vector<std::string> names;
  if (!fs::is_directory(folder_)) return names;
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (file.extension() == ".json") names.push_back(file.stem());
  }
  return names;
}

Delivery Collected::read(const std::string& name) const {
  const auto record = nlohmann::json::parse(read_file(record_of(name)));
  return {record.at("file"),        record.at("owner"),
          record.at("claimed"),     time_of(record.at("time")),
          record.at("nanoseconds"), record.at("sha256"),
          record.value("job", ""),  record.value("extension", ".tar.gz")};
}

void Collected::keep(const std::string& name, const Delivery& delivery,
                     std::string_view archive) const try {
  replace_private_file(archive_of(name, delivery), archive);
  sync_folder(folder_);
  replace_private_file(record_of(name),
                       nlohmann::json{{"format", 1},
                                      {"file", delivery.file},
                                      {"owner", delivery.owner},
                                      {"claimed", delivery.claimed},
                                      {"time", delivery.time.time_since_epoch().count()},
                                      {"nanoseconds", delivery.nanoseconds},
                                      {"sha256", delivery.sha256},
                                      {"job", delivery.job},
                                      {"extension", delivery.extension}}
                           .dump(2));
  // The folders above it may be new too.
  for (const char* folder : {".", "..", "../.."}) sync_folder(folder_ / folder);
} catch (...) {
  withdraw(name);
  throw;
}

void Collected::withdraw(const std::string& name) const noexcept {
  std::error_code missing;
  for (const char* extension : {".json", ".tar.gz", ".tar", ".zip"})
    fs::remove(folder_ / (name + extension), missing);
}

Entry Collected::entry_of(const std::string& name) const {
  const Delivery delivery = read(name);
  return entry_for(delivery, archive_of(name, delivery));
}

std::vector<Entry> Collected::entries() const {
  std::multimap<std::pair<Time, long>, Entry> by_time;
  for (const std::string& name : names()) {
    const Delivery delivery = read(name);
    by_time.emplace(std::pair(delivery.time, delivery.nanoseconds),
                    entry_for(delivery, archive_of(name, delivery)));
  }
  std::vector<Entry> entries;
  for (auto& [time, entry] : by_time) entries.push_back(std::move(entry));
  return entries;
}

void Collected::remember_source(const Intake& intake) const {
  nlohmann::json entries = nlohmann::json::array();
  for (const Entry& entry : intake.entries) {
    entries.push_back({{"origin", name_of(entry.origin)},
                       {"id", entry.id},
                       {"slug", entry.slug},
                       {"name", entry.name},
                       {"source", entry.source},
                       {"time", entry.time ? std::optional(entry.time->time_since_epoch().count())
                                           : std::nullopt},
                       {"flagged_late", entry.flagged_late},
                       {"feedback_prefix", entry.feedback_prefix},
                       {"attachment", entry.attachment},
                       {"doubts", entry.doubts},
                       {"submission", entry.submission},
                       {"documents", entry.documents}});
  }
  replace_private_file(folder_ / source_file,
                       nlohmann::json{{"format", 1},
                                      {"description", intake.description},
                                      {"strays", intake.strays},
                                      {"time_rules", intake.time_rules},
                                      {"entries", entries}}
                           .dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::optional<Intake> Collected::remembered_source() const {
  if (!fs::exists(folder_ / source_file)) return std::nullopt;
  const auto json = nlohmann::json::parse(read_file(folder_ / source_file));
  Intake intake{.description = json.at("description"),
                .strays = json.at("strays"),
                .time_rules = json.at("time_rules")};
  for (const nlohmann::json& one : json.at("entries")) {
    const auto origin = from_name<Entry::Origin>(one.at("origin").get<std::string>());
    if (!origin) throw std::invalid_argument((folder_ / source_file).string() + " is damaged.");
    intake.entries.push_back(
        {.origin = *origin,
         .id = one.at("id"),
         .slug = one.at("slug"),
         .name = one.at("name"),
         .source = one.at("source"),
         .time = one.at("time").is_null() ? std::nullopt : std::optional(time_of(one.at("time"))),
         .flagged_late = one.at("flagged_late"),
         .feedback_prefix = one.at("feedback_prefix"),
         .attachment = one.at("attachment"),
         .doubts = one.at("doubts"),
         .submission = one.at("submission"),
         .documents = one.value("documents", "")});
  }
  return intake;
}

}  // namespace gpulab::classroom
