// A student's feedback as the file that a platform will hand back to them.
//
// Canvas shows a returned file under the name of the attachment that it answers. A page that
// answers solution.cu would reach the student as solution.cu, so feedback must be a file of the
// attachment's own kind: an archive that holds the page, or source that holds the text as comments.
#pragma once

#include "classroom/class_marks.hpp"

namespace gpulab::classroom {

bool can_carry_feedback(const fs::path& attachment);

// Where the class's folder has the feedback as plain text, if the row needs that.
std::optional<std::string> text_feedback_file_of(const Row& row);

struct ReturnedFile {
  std::string name;  // In the archive for the platform.
  std::string file;  // Below the class's folder.
};

// Nothing unless this Canvas user uploaded an attachment that can carry feedback.
std::optional<ReturnedFile> returned_file_for_canvas(const Row& row, const std::string& user);

// The bytes to put in the archive.
std::string content_of(const ReturnedFile& returned, const fs::path& class_folder);

}  // namespace gpulab::classroom
