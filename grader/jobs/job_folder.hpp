// The files through which the server and a worker process, `gpulab job KIND FOLDER`, talk.
#pragma once

#include "support/enum_names.hpp"
#include "support/files.hpp"

namespace gpulab::jobs {

enum class WorkKind : std::uint8_t {
  grade,    // The request is a GradeRequest, and the result a Result.
  mark,     // A portion of `batch`, for a lab of the term.
  prepare,  // Lists the files of a lab that only its secret cases read.
};
constexpr auto names_of(WorkKind /*tag*/) { return std::array{"grade", "mark", "prepare"}; }

struct JobFolder {
  fs::path path;  // Below the term's jobs/.

  [[nodiscard]] fs::path request() const { return path / "request.json"; }
  // It appears whole or not at all.
  [[nodiscard]] fs::path result() const { return path / "result.json"; }
  [[nodiscard]] fs::path progress() const { return path / "progress"; }
  [[nodiscard]] fs::path log() const { return path / "log"; }
};

}  // namespace gpulab::jobs
