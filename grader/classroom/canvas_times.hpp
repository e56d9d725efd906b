// Canvas's download has no times. They come from saved replies of its submissions API:
//
//   GET /api/v1/courses/COURSE/assignments/ASSIGNMENT/submissions
//
// An attempt is found by the id of its attachment, which its file's name has too. So a reply about
// another assignment, or about a later attempt, gives no time rather than a wrong one.
#pragma once

#include "classroom/intake.hpp"

namespace gpulab::classroom {

// The files among the staff's sheets that are named like submissions.json or canvas-2.json.
std::vector<fs::path> canvas_replies_in(const fs::path& sheets);

struct CanvasAttempt {
  Time submitted;
  bool is_on_time = false;  // By Canvas's own due date for that student.
};
using CanvasAttempts = std::map<std::string, CanvasAttempt>;  // By the ids of their attachments.

// The text may hold several pages, one after another. Throws UsageError, which starts with `name`.
void read_canvas_reply(const std::string& name, std::string text, CanvasAttempts& attempts);

// Gives its time to each entry that the replies know. Returns a notice if they lack some.
std::optional<std::string> take_times_from_canvas(const fs::path& sheets,
                                                  std::vector<Entry>& entries);

}  // namespace gpulab::classroom
