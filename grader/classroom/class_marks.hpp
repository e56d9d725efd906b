// A class's marks as one run of `batch` left them: class.json, which later commands read, and
// gradebook.csv, which people do.
#pragma once

#include "jobs/store.hpp"

namespace gpulab::classroom {

constexpr const char* missing_status = "missing";
constexpr const char* total_section = "total";

struct SectionMark {
  std::string title;
  std::optional<double> score;  // Before any override.
  double max_score = 0;
  bool provisional = false;
  std::optional<double> override_score;
  std::string override_reason;
  // Before any override, and without the marks that were not examined.
  std::optional<double> firm_score = score;
  double firm_max_score = max_score;
  double rubric_marks = 0;  // The sum of the rubric items that the student has in this section.

  // With the override, or else with the rubric items, which stop at 0 and at the maximum.
  [[nodiscard]] std::optional<double> amended_score() const;
  [[nodiscard]] std::optional<double> amended_firm_score() const;
  // Staff who set a section's mark have examined all of it.
  [[nodiscard]] double amended_firm_max_score() const {
    return override_score ? max_score : firm_max_score;
  }
};

// A comment on the attempt that counts.
struct LineComment {
  std::string file;  // Empty unless the attempt has that file and line.
  int line = 0;
  std::string item;
  std::string section;  // The item's, as a label.
  double marks = 0;     // 0 for an item that the student has already.
  std::string text;     // The item's, and then the marker's own.

  [[nodiscard]] std::string with_marks() const;  // "Uncoalesced. (−2 for performance)"
};

struct WaivedFinding {
  std::size_t index = 0;  // Among the result's findings.
  std::string code;
  std::string place;
  std::string reason;
};

struct RegradeRequest {
  std::string section;
  std::string asked;
  std::string reason;
  std::string answer;
  std::map<std::string, std::string> row;
};

// One student's row. Unless the total is overridden, score = raw_score + the changes made by
// section overrides - rubric_penalty - late_penalty.
struct Row {
  std::string student;
  std::string name;
  std::string email;
  std::string team;
  std::set<std::string> aliases;

  std::string status;  // A result's, or missing_status.
  std::optional<double> score;
  double max_score = 0;
  std::optional<double> raw_score;
  double late_penalty = 0;
  std::optional<double> override_score;
  std::string override_reason;
  std::vector<SectionMark> sections;
  // Both leave out the marks that were not examined.
  std::optional<double> firm_score;
  double firm_max_score = 0;
  std::vector<std::string> not_examined;  // Which marks those are, and what would examine them.

  double firm_late_penalty = 0;
  double rubric_penalty = 0;  // What rubric items take from the score. A bonus is negative.
  int slip_days = 0;          // Spent on this lab. `days_late` is what remains after them.

  std::string comment;  // From marks.csv.
  std::vector<LineComment> comments;
  std::vector<WaivedFinding> waived;
  std::vector<RegradeRequest> regrades;
  std::set<std::string> findings;  // Their codes.

  std::vector<std::string> review;   // Why there is no score.
  std::vector<std::string> remarks;  // Things that are worth a look, but change no mark.

  std::string backend;
  std::string device;
  std::string submitted;
  int days_late = 0;
  std::size_t attempt = 0;  // The one that counts, from 1.
  std::size_t attempts = 0;
  std::string attempt_tag;  // See AttemptName.
  // The tag of the attempt that each comment was written on, if comments.csv does not say.
  std::map<std::string, std::string> commented_attempts;
  std::string source;
  std::string feedback_prefix;
  std::string attachment;
  jobs::Key key;
  std::string rubric;  // A digest.
  std::string result;  // Files below the class's folder.
  std::string feedback;

  // Whether it belongs in the review queue. An override of the total settles the remarks.
  [[nodiscard]] bool waits_for_staff() const;
};

struct ClassMarks {
  int format = 2;
  std::string assignment;
  std::string title;
  std::string course;  // Empty for gpulab's own.
  std::optional<std::string> backend;
  std::string sheets;  // The staff sheets' folder, if it is not the usual one.
  std::string sheets_digest;
  std::optional<std::int64_t> last_deadline;  // Extensions included; in seconds since 1970.
  std::set<jobs::Key> gradings;  // The keys that the class was graded under, less the submission.
  std::vector<Row> rows;
  std::vector<std::string> unknown;  // Students who are not on the roster.
  std::vector<std::string> notices;

  [[nodiscard]] fs::path sheets_folder(const fs::path& own) const {
    return sheets.empty() ? own / "staff" : fs::path(sheets);
  }
};

bool has_class_marks(const fs::path& folder);
ClassMarks read_class_marks(const fs::path& folder);  // Throws UsageError if there is none.
std::string to_json(const ClassMarks& class_marks);
std::string to_gradebook(const ClassMarks& class_marks);

// "12 students: 9 graded, 2 to review, 1 missing"
std::string summary_of(const ClassMarks& class_marks);

// Lists what was not examined in the class, each thing once. It also says if the firm maxima
// differ.
std::vector<std::string> not_examined_in(const ClassMarks& class_marks);

// "+2", "−0.5"
std::string signed_marks_text(double marks);

// "87.5", or nothing.
std::string marks_text(std::optional<double> marks);

}  // namespace gpulab::classroom
