// Finds the attempts in what an instructor has: a folder or archive of folders, archives or
// repositories, a platform's download, or a drop box.
#pragma once

#include "classroom/calendar.hpp"
#include "submission/submission.hpp"

namespace gpulab::classroom {

// One attempt of one student or team.
struct Entry {
  // Moodle and Brightspace give students numbers of their own. Such a number may by chance be
  // another student's id on a roster, so their entries are marked as `numbered`.
  enum class Origin : std::uint8_t { folder, clone, platform, numbered, drop_box };

  Origin origin = Origin::folder;
  std::string id;      // A platform's id, a login, or the name of a folder.
  std::string slug;    // What a clone's name has in front of that id.
  std::string name;    // The person's or the group's, where the platform gives it.
  std::string source;  // The name of its file or folder.
  submission::Parts parts;
  std::optional<Time> time;
  bool flagged_late = false;
  bool flagged_on_time = false;  // The platform gave the time, and says that it is not late.
  // The prefix by which the platform recognises a file that is handed back.
  std::string feedback_prefix;
  std::string attachment;           // Canvas's name for the file that feedback is sent back as.
  std::vector<std::string> doubts;  // Why a person should decide.

  std::string submission;       // Its key in the class's folder, once it has been read.
  std::string documents;        // The key of its write-up there, if it has one.
  bool is_from_server = false;  // Its origin is then drop_box.
};
constexpr auto names_of(Entry::Origin /*tag*/) {
  return std::array{"folder", "clone", "platform", "numbered", "drop_box"};
}

struct Intake {
  std::string description;  // "a Canvas download"
  std::vector<Entry> entries;
  std::vector<std::string> strays;  // Files that belong to nobody, each with the reason.
  std::string time_rules;  // Calendar::rules(), if the source had times that were read by them.
};

constexpr std::size_t most_download_entries = 500000;
constexpr std::uint64_t most_download_bytes = 16ULL << 30U;

struct IntakePlaces {
  fs::path source;
  fs::path scratch;       // An archive is unpacked there, so it must outlast the entries.
  fs::path class_folder;  // It keeps all that a drop box has held. It may lie inside the source.
};

// A file that cannot be read is that submission's problem, and no other's.
submission::Submission read_entry(const Entry& entry, const course::Assignment& assignment);

// Throws UsageError if the source cannot be read, or has no submission.
Intake take_in(const IntakePlaces& places, const std::string& assignment, const Calendar& calendar);

}  // namespace gpulab::classroom
