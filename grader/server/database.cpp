#include "server/database.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "support/errors.hpp"

namespace gpulab::server {
namespace {

// The schema's version is the number of these that have run. Never change one that has been
// released: add another.
constexpr std::array migrations{R"sql(
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE accounts (
  name TEXT PRIMARY KEY COLLATE NOCASE, is_staff INTEGER NOT NULL, is_revoked INTEGER NOT NULL DEFAULT 0);
CREATE TABLE tokens (hash TEXT PRIMARY KEY, account TEXT NOT NULL, kind TEXT NOT NULL, made INTEGER NOT NULL);
CREATE INDEX tokens_by_account ON tokens (account, kind);
CREATE TABLE drafts (
  id INTEGER PRIMARY KEY AUTOINCREMENT, account TEXT NOT NULL, lab TEXT NOT NULL,
  is_current INTEGER NOT NULL, saved INTEGER NOT NULL, files TEXT NOT NULL);
CREATE INDEX drafts_by_account ON drafts (account, lab);
CREATE TABLE jobs (
  id TEXT PRIMARY KEY, account TEXT NOT NULL, lab TEXT NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL,
  received INTEGER NOT NULL, sha256 TEXT NOT NULL, bytes INTEGER NOT NULL,
  fingerprint TEXT NOT NULL DEFAULT '', headline TEXT NOT NULL DEFAULT '', problem TEXT NOT NULL DEFAULT '');
CREATE INDEX jobs_by_account ON jobs (account, lab, kind, received);
CREATE INDEX jobs_by_lab ON jobs (lab, kind, account, received);
CREATE INDEX failed_jobs ON jobs (received) WHERE problem != '';
CREATE TABLE best_times (
  lab TEXT NOT NULL, platform TEXT NOT NULL, account TEXT NOT NULL, ratio REAL NOT NULL,
  PRIMARY KEY (lab, account, platform));
CREATE INDEX best_times_in_order ON best_times (lab, platform, ratio, account);
CREATE TABLE reference_times (
  lab TEXT NOT NULL, platform TEXT NOT NULL, handout_seconds REAL NOT NULL, naive_ratio REAL NOT NULL,
  tuned_ratio REAL, PRIMARY KEY (lab, platform));
)sql",
                                R"sql(
ALTER TABLE accounts ADD COLUMN is_marker INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN hides_names INTEGER NOT NULL DEFAULT 0;
CREATE TABLE findings_met (
  lab TEXT NOT NULL, code TEXT NOT NULL, account TEXT NOT NULL, PRIMARY KEY (lab, code, account));
CREATE TABLE devices (platform TEXT PRIMARY KEY, jobs INTEGER NOT NULL, last_used INTEGER NOT NULL);
)sql"};

void bind_value(SQLite::Statement& statement, int place, const Json& value) {
  if (value.is_string()) {
    statement.bind(place, value.get_ref<const std::string&>());
  } else if (value.is_number_float()) {
    statement.bind(place, value.get<double>());
  } else if (value.is_boolean()) {
    statement.bind(place, value.get<bool>() ? 1 : 0);
  } else if (!value.is_null()) {
    statement.bind(place, value.get<std::int64_t>());
  }
}

Json value_of(const SQLite::Column& column) {
  if (column.isNull()) return {};
  if (column.isInteger()) return column.getInt64();
  return column.isFloat() ? Json(column.getDouble()) : Json(column.getString());
}

}  // namespace

std::int64_t seconds_since_1970() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

Database::Database(const fs::path& term) {
  constexpr int busy_milliseconds = 10000;
  const fs::path file = term / "server.db";
  try {
    connection_ = std::make_unique<SQLite::Database>(
        file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, busy_milliseconds);
    close_to_others(file);  // SQLite gives its other files the same permissions.
    connection_->exec("PRAGMA journal_mode = WAL");
    transaction([&] {
      const std::size_t version = row("PRAGMA user_version").at("user_version");
      if (version > migrations.size())
        throw UsageError(file.string() + " was written by a later gpulab. Upgrade this one.");
      for (std::size_t i = version; i < migrations.size(); ++i) {
        connection_->exec(migrations.at(i));
        connection_->exec("PRAGMA user_version = " + std::to_string(i + 1));
      }
    });
  } catch (const SQLite::Exception& error) {
    throw GraderError(file.string() + " cannot be opened: " + error.what() +
                      ". If it is damaged, restore it from a backup, as docs/server.md describes.");
  }
}

Database::~Database() = default;

Json Database::run(const std::string& sql, const std::vector<Json>& values) {
  const std::scoped_lock lock(mutex_);
  SQLite::Statement statement(*connection_, sql);
  int place = 0;
  for (const Json& value : values) bind_value(statement, ++place, value);
  Json found = Json::array();
  while (statement.executeStep()) {
    Json& one = found.emplace_back();
    for (int i = 0; i < statement.getColumnCount(); ++i)
      one[statement.getColumnName(i)] = value_of(statement.getColumn(i));
  }
  return found;
}

void Database::transaction(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  connection_->exec("BEGIN IMMEDIATE");
  try {
    work();
    connection_->exec("COMMIT");
  } catch (...) {
    connection_->tryExec("ROLLBACK");
    throw;
  }
}

std::string Database::setting(const std::string& name) {
  const Json found = row("SELECT value FROM settings WHERE name = ?", name);
  return found.is_null() ? "" : found.at("value");
}

void Database::set(const std::string& name, const std::string& value) {
  if (setting(name) != value) rows("REPLACE INTO settings VALUES (?, ?)", name, value);
}

}  // namespace gpulab::server
