// One problem in a submission: what kind it is, where it is, and the facts that explain it.
#pragma once

#include "course/finding_code.hpp"
#include "course/stage.hpp"
#include "model/message.hpp"
#include "protocol/defect.hpp"

namespace gpulab::model {

using course::FindingCode;
using course::Stage;

struct SourceLine {
  std::string file;  // As the submission names it.
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
  [[nodiscard]] std::string text() const;  // "solution.cu:31"
};

// A line of the student's code, followed by the lines that called it.
using Lines = std::vector<SourceLine>;

// The text of the first line, or an empty text if there is no line.
std::string first_place(const Lines& lines);

// What a finding does to the marks outside its own section.
enum class Effect : std::uint8_t { none, not_built, voids_marks, needs_review };
constexpr auto names_of(Effect /*tag*/) {
  return std::array{"none", "not_built", "voids_marks", "needs_review"};
}

struct DeviceThread {
  std::string kernel;
  protocol::Dim block;
  protocol::Dim thread;
};

struct Finding {
  FindingCode code = FindingCode::not_checked;
  Stage stage = Stage::build;
  Effect effect = Effect::none;
  Lines lines;  // Empty if no line is to blame.
  Message message;
  Message advice;
  std::string output;               // What the compiler or the program printed. It is printable.
  std::string replay;               // A command that shows the problem again.
  std::vector<std::string> also;    // Other test cases or lines that have the same cause.
  std::string failed_case;          // The shape of the failed test case that this explains.
  std::optional<SourceLine> other;  // The other access of a race, or the other barrier.
  std::optional<DeviceThread> thread;
  Message allocation;    // The memory that the problem is in.
  std::string lab_rule;  // For FindingCode::lab_rule: the code that the manifest gives the rule.

  // The code, as reports and expect.xml files spell it.
  [[nodiscard]] std::string name() const {
    return code == FindingCode::lab_rule ? lab_rule : name_of(code);
  }
};

}  // namespace gpulab::model
