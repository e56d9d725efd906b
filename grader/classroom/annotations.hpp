// What markers and students write about a piece of work: rubric items, comments, waivers and
// requests for a regrade. See "Marking" in docs/instructors.md.
#pragma once

#include "classroom/intake.hpp"
#include "classroom/sheet_kinds.hpp"
#include "model/result.hpp"

namespace gpulab::classroom {

constexpr const char* whole_class = "*";  // As the student of a waiver.

// One of a student's attempts. A platform's download has only the last attempt, so its number is
// always 1. The tag tells such attempts apart.
struct AttemptName {
  std::size_t number = 0;  // From 1. In a sheet's row, 0 means any.
  std::string tag;

  // The entry must have been read into the class's store, unless it came to the server.
  static AttemptName of(const Entry& entry, std::size_t number);
  static AttemptName in(const StaffSheet& sheet, const Sheet::Row& row, Sheet::Column column);
  [[nodiscard]] std::string text() const;  // "2 (#9f3c01ab)"
  // Whether a row with this name is about that attempt. If the row has a tag, the tag decides.
  [[nodiscard]] bool covers(const AttemptName& attempt) const;
};

struct RubricItem {
  std::string item;
  std::string section;  // A label, or total_section.
  double marks = 0;
  std::string text;
  Record row;
};

// A row of comments.csv.
struct Comment {
  std::string file;
  int line = 0;
  const RubricItem* item = nullptr;
  std::string text;
  AttemptName attempt;
  Record row;

  [[nodiscard]] std::string key() const;  // It changes if the comment is reworded or moved.
};

// A row of waivers.csv.
struct Waiver {
  std::string code;
  std::string file;
  int line = 0;  // 0 for any.
  std::string reason;
  AttemptName attempt;
  Record row;
  std::string place;  // Of the row, for a notice.

  [[nodiscard]] bool covers(const model::Finding& finding) const;
};

// Why no finding with this code can be waived, or nothing if one can.
std::optional<std::string> why_not_waivable(model::FindingCode code);
// A finding that is a failed test case cannot be waived, whatever its code.
bool can_be_waived(const model::Finding& finding);

// Marks the result again, so that the findings with these indexes cost nothing. They stay in it,
// since they may still explain a failed case.
void mark_without(const std::set<std::size_t>& waived, model::Result& result,
                  const course::Rubric& rubric);

// The file that a comment is on. Its letter case and its folders may be left out, and so may its
// whole name if there is only one program. Empty if that fits no file, or the file is too short.
std::string file_commented_on(const Comment& comment, const FileSet& files);

}  // namespace gpulab::classroom
