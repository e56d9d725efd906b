#include "classroom/platforms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "classroom/returned_file.hpp"
#include "submission/names.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

// An entry with one file or folder, or nothing if the name is not this platform's.
using NameReader = std::function<std::optional<Entry>(const fs::path&)>;

// name[_LATE]_user_attachment_file, where text and link entries have no attachment.
class CanvasNames {
 public:
  explicit CanvasNames(const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
      const std::string name = file.filename();
      std::smatch match;
      if (std::regex_match(name, match, named_) && !std::regex_match(name, numbered_group_))
        certain_users_.insert(match[3]);
    }
  }

  std::optional<Entry> operator()(const fs::path& file) const {
    const std::string name = file.filename();
    std::smatch match;
    if (fs::is_directory(file) ||
        (!std::regex_match(name, match, anonymous_) && !std::regex_match(name, match, named_))) {
      return std::nullopt;
    }
    if (std::smatch of_group;
        !certain_users_.contains(match[3]) && std::regex_match(name, of_group, numbered_group_) &&
        of_group.length(3) > match.length(3) && of_group.length(4) > match.length(3) + 1) {
      match = of_group;
    }
    return Entry{.origin = Entry::Origin::platform,
                 .id = match[3],
                 .name = match[1],
                 .parts = {{match[5].str(), file}},
                 .flagged_late = match[2].matched,
                 .feedback_prefix = name.substr(0, static_cast<std::size_t>(match.position(5))),
                 .attachment = name};
  }

 private:
  std::regex anonymous_{R"(()(LATE_)?anon_([A-Za-z0-9]+)_(\d+_)?(.+))"};
  std::regex named_{R"((.*?)_(LATE_)?(\d+)_(\d+_|(?=(?:text|link)\.html$))(.+))"};
  // Group work is named after the group, whose name may end in a short number: team_1.
  std::regex numbered_group_{R"((.*?_\d{1,3})_(LATE_)?(\d+)_(\d+_|(?=(?:text|link)\.html$))(.+))"};
  // The users of the files whose names can be read in only one way.
  std::set<std::string> certain_users_;
};

// A name such as lab_3_20231001_ana.zip only looks like Canvas's. If it is read as Canvas's,
// several students' work seems to be one user's. The signs are a user with several archives, or a
// download that has nothing but one user's programs.
bool has_students_run_together(const Intake& intake) {
  std::size_t files = 0;
  std::size_t doubtful = 0;
  for (const Entry& entry : intake.entries) {
    const auto is_whole_work = [&](const auto& part) {
      const std::string stem = lower_case(part.first.stem());
      return is_archive(part.first) ||
             (intake.entries.size() == 1 && submission::is_program(part.first) &&
              !stem.starts_with("solution") && !stem.starts_with("main"));
    };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(entry.parts, is_whole_work));
    files += entry.parts.size();
    if (count > 1) doubtful += count;
  }
  return 2 * doubtful > files;
}

// "user-assignment - Name - Mar 1, 2027 405 PM", as a folder or in front of " - file".
std::optional<Entry> brightspace_entry(const fs::path& file, const Calendar& calendar) {
  static const std::regex pattern(
      R"((\d+)-\d+ - (.+?) - (.*?\d{4}.*?) (\d\d?)(\d\d)((?: |\xE2\x80\xAF)?[AaPp][Mm])?(?: - (.+))?)");
  const std::string name = file.filename();
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return std::nullopt;
  Entry entry{.origin = Entry::Origin::numbered,
              .id = match[1],
              .name = match[2],
              .parts = {{match[7].str(), file}},
              .feedback_prefix = match[7].matched
                                     ? name.substr(0, name.size() - match.str(7).size())
                                     : name + "/"};
  try {
    entry.time = calendar.read(match.format("$3 $4:$5$6"), Calendar::Meaning::moment);
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("The time in the name \"{}\" cannot be read: {}.", printable(name),
                                 error.what()));
  }
  return entry;
}

// Name_participant_assignsubmission_plugin, as a folder or in front of a file's name.
std::optional<Entry> moodle_entry(const fs::path& file) {
  static const std::regex pattern(R"((.*)_(\d+)_assignsubmission_([a-z]+)_?(.*))");
  const std::string name = file.filename();
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return std::nullopt;
  return Entry{
      .origin = Entry::Origin::numbered,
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
    Entry entry{.origin = Entry::Origin::platform,
                .id = stem.substr(title_size_ < stem.size() ? title_size_ : 0),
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
    if (!part && file.filename() == "index.html") continue;  // Brightspace's list of the rest.
    if (!part) {
      intake.strays.push_back(fmt::format("{} is not named as {} names a submission.",
                                          file.filename().string(), platform));
      continue;
    }

    part->source = file.filename();
    const auto [attempt, is_new] = attempts.try_emplace({part->id, part->time}, *part);
    if (is_new) continue;
    // If two names share it, the number is not an id: alice_2027_03_lab.zip only looks like
    // Canvas's.
    if (attempt->second.name != part->name) return std::nullopt;
    std::ranges::move(part->parts, std::back_inserter(attempt->second.parts));
    attempt->second.flagged_late |= part->flagged_late;
    if (!can_carry_feedback(attempt->second.attachment))
      attempt->second.attachment = part->attachment;
  }
  if (intake.strays.size() > attempts.size() || attempts.empty()) return std::nullopt;
  for (auto& [who, entry] : attempts) intake.entries.push_back(std::move(entry));
  return intake;
}

}  // namespace

std::optional<Intake> read_download(const std::vector<fs::path>& files, const Calendar& calendar) {
  if (auto intake = read_with(moodle_entry, "Moodle", files)) return intake;
  if (auto intake = read_with(BlackboardNames(files, calendar), "Blackboard", files)) return intake;
  const auto brightspace = [&](const fs::path& file) { return brightspace_entry(file, calendar); };
  if (auto intake = read_with(brightspace, "Brightspace", files)) return intake;
  std::optional<Intake> intake = read_with(CanvasNames(files), "Canvas", files);
  return intake && has_students_run_together(*intake) ? std::nullopt : intake;
}

}  // namespace gpulab::classroom
