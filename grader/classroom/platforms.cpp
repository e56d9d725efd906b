#include "classroom/platforms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

// An entry with one file or folder, or nothing if the name is not this platform's.
using NameReader = std::function<std::optional<Entry>(const fs::path&)>;

// name[_LATE]_user_attachment_file, where text and link entries have no attachment.
std::optional<Entry> canvas_entry(const fs::path& file) {
  static const std::regex anonymous(R"(()(LATE_)?anon_([A-Za-z0-9]+)_(\d+_)?(.+))");
  static const std::regex named(R"((.*?)_(LATE_)?(\d+)_(\d+_|(?=(?:text|link)\.html$))(.+))");
  const std::string name = file.filename();
  std::smatch match;
  if (fs::is_directory(file) ||
      (!std::regex_match(name, match, anonymous) && !std::regex_match(name, match, named))) {
    return std::nullopt;
  }
  return Entry{.id = match[3],
               .name = match[1],
               .parts = {{match[5].str(), file}},
               .flagged_late = match[2].matched,
               .feedback_prefix = name.substr(0, static_cast<std::size_t>(match.position(5)))};
}

// Name_participant_assignsubmission_plugin, as a folder or in front of a file's name.
std::optional<Entry> moodle_entry(const fs::path& file) {
  static const std::regex pattern(R"((.*)_(\d+)_assignsubmission_([a-z]+)_?(.*))");
  const std::string name = file.filename();
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return std::nullopt;
  return Entry{
      .id = match[2],
      .name = match[1],
      .parts = {{match[4].str(), file}},
      .feedback_prefix = fmt::format("{}_{}_assignsubmission_file_", match.str(1), match.str(2))};
}

// Title_login_attempt_time_file, and a receipt. Both the title and the login may hold a '_'.
class BlackboardNames {
 public:
  BlackboardNames(const std::vector<fs::path>& files, const Calendar& calendar)
      : calendar_(&calendar) {
    std::set<std::string> stems;
    for (const fs::path& file : files) {
      const std::string name = file.filename();
      std::smatch match;
      if (!std::regex_match(name, match, pattern_)) continue;
      stems.insert(match[1]);
      if (!match[6].matched) read_receipt(match[1], file);
    }
    if (stems.empty() || title_size_ != 0) return;
    const std::string& first = *stems.begin();
    title_size_ =
        std::string(first.begin(), std::ranges::mismatch(first, *stems.rbegin()).in1).rfind('_') +
        1;
  }

  std::optional<Entry> operator()(const fs::path& file) const {
    const std::string name = file.filename();
    std::smatch match;
    if (!std::regex_match(name, match, pattern_)) return std::nullopt;
    const std::string stem = match[1];
    Entry entry{.id = stem.substr(title_size_ < stem.size() ? title_size_ : 0),
                .name = names_.contains(stem) ? names_.at(stem) : ""};
    if (match[6].matched) entry.parts = {{match[6].str(), file}};
    try {
      entry.time = calendar_->read(match.format("$2 $3:$4:$5"), Calendar::Meaning::moment);
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
    return entry;
  }

 private:
  // It opens with "Name: Ana Ruiz (aruiz)".
  void read_receipt(const std::string& stem, const fs::path& file) {
    static const std::regex opening(R"([^:\n]*: *(.*) \((.+)\))");
    if (!fs::is_regular_file(file) || fs::file_size(file) > (1U << 20U)) return;
    const std::string start = read_file(file).substr(0, 300);
    std::smatch match;
    if (!std::regex_search(start, match, opening, std::regex_constants::match_continuous) ||
        !stem.ends_with("_" + match.str(2))) {
      return;
    }
    names_[stem] = match[1];
    title_size_ = stem.size() - match.str(2).size();
  }

  std::regex pattern_{R"((.+?)_attempt_(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)(?:_(.+)|\.txt))"};
  const Calendar* calendar_;
  std::map<std::string, std::string> names_;  // By all that comes before "_attempt".
  std::size_t title_size_ = 0;
};

std::optional<Intake> read_with(const NameReader& read_name, const std::string& platform,
                                const std::vector<fs::path>& files) {
  Intake intake{.description = "a " + platform + " download"};
  std::map<std::pair<std::string, std::optional<Time>>, Entry> attempts;
  for (const fs::path& file : files) {
    std::optional<Entry> part = read_name(file);
    if (!part) {
      intake.strays.push_back(fmt::format("{} is not named as {} names a submission.",
                                          file.filename().string(), platform));
      continue;
    }
    part->origin = Entry::Origin::platform;
    part->source = file.filename();
    const auto [attempt, is_new] = attempts.try_emplace({part->id, part->time}, *part);
    if (is_new) continue;
    // Then the number is no id: alice_2027_03_lab.zip only looks like Canvas's.
    if (attempt->second.name != part->name) return std::nullopt;
    std::ranges::move(part->parts, std::back_inserter(attempt->second.parts));
    attempt->second.flagged_late |= part->flagged_late;
  }
  if (intake.strays.size() > attempts.size() || attempts.empty()) return std::nullopt;
  for (auto& [who, entry] : attempts) intake.entries.push_back(std::move(entry));
  return intake;
}

}  // namespace

std::optional<Intake> read_download(const std::vector<fs::path>& files, const Calendar& calendar) {
  if (auto intake = read_with(moodle_entry, "Moodle", files)) return intake;
  if (auto intake = read_with(BlackboardNames(files, calendar), "Blackboard", files)) return intake;
  return read_with(canvas_entry, "Canvas", files);
}

}  // namespace gpulab::classroom
