// The term's server.db: accounts, drafts, the queue, and an index of the attempts. No mark depends
// on it. Threads may share a Database, and other processes may open the same file.
#pragma once

#include <nlohmann/json.hpp>

#include <mutex>

#include "support/files.hpp"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}  // namespace SQLite

namespace gpulab::server {

using Json = nlohmann::json;

std::int64_t seconds_since_1970();

class Database {
 public:
  // Creates the file, or brings it up to date. Throws UsageError if a later gpulab has written it.
  explicit Database(const fs::path& term);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // The rows, each an object with a field for each column. `values` fill the statement's `?` marks.
  template <typename... Values>
  Json rows(const std::string& sql, const Values&... values) {
    return run(sql, std::vector<Json>({Json(values)...}));
  }
  // The first row, or null.
  template <typename... Values>
  Json row(const std::string& sql, const Values&... values) {
    Json all = rows(sql, values...);
    return all.empty() ? Json() : std::move(all[0]);
  }

  // All of `work` happens, or none of it. No other thread uses the database meanwhile.
  void transaction(const std::function<void()>& work);

  [[nodiscard]] std::string setting(const std::string& name);  // Empty if it is not set.
  void set(const std::string& name, const std::string& value);

 private:
  Json run(const std::string& sql, const std::vector<Json>& values);

  std::recursive_mutex mutex_;
  std::unique_ptr<SQLite::Database> connection_;
};

}  // namespace gpulab::server
