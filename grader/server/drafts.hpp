// What students have typed in the editor. A draft is only ever replaced by an edit of itself. Any
// other draft that is in the way is kept among the student's 30 earlier drafts of that lab.
#pragma once

#include "server/uploads.hpp"

namespace gpulab::server {

struct Draft {
  std::int64_t version = 0;
  FileSet files;
};

struct SavedDraft {
  std::int64_t version = 0;     // Of the current draft.
  bool met_other_edit = false;  // Another tab had saved since this one's base.
};

class Drafts {
 public:
  Drafts(Database& database, std::string account, std::string lab)
      : database_(&database), account_(std::move(account)), lab_(std::move(lab)) {}

  [[nodiscard]] std::optional<Draft> current() const;
  [[nodiscard]] std::optional<Draft> numbered(std::int64_t version) const;
  // The `id` and the time `saved` of each earlier draft, the newest first.
  [[nodiscard]] Json earlier() const;
  SavedDraft save(const DraftChange& change);

 private:
  Database* database_;
  std::string account_;
  std::string lab_;
};

}  // namespace gpulab::server
