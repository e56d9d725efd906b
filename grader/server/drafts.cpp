#include "server/drafts.hpp"

namespace gpulab::server {
namespace {

std::optional<Draft> draft_in(const Json& row) {
  if (row.is_null()) return std::nullopt;
  return Draft{row.at("id"), Json::parse(row.at("files").get_ref<const std::string&>())};
}

}  // namespace

std::optional<Draft> Drafts::current() const {
  return draft_in(database_->row(
      "SELECT id, files FROM drafts WHERE account = ? AND lab = ? AND is_current", account_, lab_));
}

std::optional<Draft> Drafts::numbered(std::int64_t version) const {
  return draft_in(
      database_->row("SELECT id, files FROM drafts WHERE account = ? AND lab = ? AND id = ?",
                     account_, lab_, version));
}

Json Drafts::earlier() const {
  return database_->rows(
      "SELECT id, saved FROM drafts WHERE account = ? AND lab = ? AND NOT is_current "
      "ORDER BY id DESC",
      account_, lab_);
}

SavedDraft Drafts::save(const DraftChange& change) {
  using Intent = DraftChange::Intent;
  SavedDraft saved;
  database_->transaction([&] {
    const std::optional<Draft> before = current();
    saved.version = before ? before->version : 0;
    if (before && before->files == change.files) return;
    const bool becomes_current = change.intent != Intent::keep;
    if (before && becomes_current) {
      saved.met_other_edit = before->version != change.base;
      database_->rows(change.intent == Intent::edit && !saved.met_other_edit
                          ? "DELETE FROM drafts WHERE id = ?"
                          : "UPDATE drafts SET is_current = 0 WHERE id = ?",
                      before->version);
    }
    const Json added =
        database_->row("INSERT INTO drafts VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", account_,
                       lab_, becomes_current, seconds_since_1970(), Json(change.files).dump());
    if (becomes_current) saved.version = added.at("id");
    database_->rows(
        "DELETE FROM drafts WHERE id IN (SELECT id FROM drafts WHERE account = ? AND lab = ? AND "
        "NOT is_current ORDER BY id DESC LIMIT -1 OFFSET 30)",
        account_, lab_);
  });
  return saved;
}

}  // namespace gpulab::server
