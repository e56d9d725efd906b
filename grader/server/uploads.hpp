// Reads what students send: their work, a draft, or a test case to run. Each function throws
// HttpError, with what to do, if it cannot be used.
#pragma once

#include "server/database.hpp"
#include "server/http.hpp"
#include "submission/submission.hpp"

namespace gpulab::server {

constexpr std::size_t most_upload_bytes = 32U << 20U;
// JSON takes two bytes for a line end or a quotation mark.
constexpr std::size_t most_draft_bytes = 2 * submission::most_source_bytes;

struct Upload {
  std::string archive;    // The body as it came, or the files of a form, packed.
  std::string extension;  // For a file that holds the archive.
  submission::Submission work;
};

// `form` is the body's, if the body is a form.
Upload read_upload(std::string_view body, const std::optional<std::vector<FormPart>>& form,
                   const course::FileRules& rules);

// What the editor saves.
struct DraftChange {
  enum class Intent : std::uint8_t {
    edit,     // It follows from the draft that `base` names.
    replace,  // It does not follow from the current draft, which is therefore kept.
    keep,     // It is only kept, among the earlier drafts.
  };

  Intent intent = Intent::edit;
  std::int64_t base = 0;
  FileSet files;
};
constexpr auto names_of(DraftChange::Intent /*tag*/) {
  return std::array{"edit", "replace", "keep"};
}

DraftChange read_draft_change(std::string_view body);

// The cases that a student may know: the public ones, the timed ones and the picture's.
std::vector<course::Shape> public_shapes(const course::Assignment& lab);
// A case to run. Each number must be within those of one public case, and each word must be a
// public case's. So the answer tells nothing about the secret cases.
course::Shape read_case_to_run(std::string_view text, const std::vector<course::Shape>& allowed);

}  // namespace gpulab::server
