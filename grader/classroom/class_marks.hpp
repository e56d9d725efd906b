// A class's marks as one run of `batch` left them: class.json, which later commands read, and
// gradebook.csv, which people do.
#pragma once

#include "jobs/store.hpp"

namespace gpulab::classroom {

constexpr const char* missing_status = "missing";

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
};

// One student's row. Unless the total is overridden, score = raw_score + the changes made by
// section overrides - late_penalty.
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

  std::vector<std::string> review;   // Why there is no score.
  std::vector<std::string> remarks;  // Things that are worth a look, but change no mark.

  std::string backend;
  std::string device;
  std::string submitted;
  int days_late = 0;
  std::size_t attempt = 0;  // The one that counts, from 1.
  std::size_t attempts = 0;
  std::string source;
  std::string feedback_prefix;
  std::string attachment;
  jobs::Key key;
  std::string rubric;  // A digest.
  std::string result;  // Files below the class's folder.
  std::string feedback;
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

// "87.5", or nothing.
std::string marks_text(std::optional<double> marks);

}  // namespace gpulab::classroom
