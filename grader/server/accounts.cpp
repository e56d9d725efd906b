#include "server/accounts.hpp"

#include <fmt/format.h>

#include "support/hash.hpp"

namespace gpulab::server {
namespace {

std::optional<Account> account_in(const Json& row) {
  if (row.is_null()) return std::nullopt;
  return Account{row.at("name"), row.at("is_staff") != 0, row.at("is_marker") != 0,
                 row.at("hides_names") != 0};
}

}  // namespace

std::string random_name(int words) {
  std::string name;
  for (int i = 0; i < words; ++i) name += fmt::format("{:016x}", random_number());
  return name;
}

Accounts::Accounts(Database& database) : database_(&database) {
  database.rows("INSERT OR IGNORE INTO settings VALUES ('secret', ?)", random_name(4));
  secret_ = database.setting("secret");
}

void Accounts::admit(const Account& account) {
  database_->rows(
      "INSERT INTO accounts (name, is_staff, is_marker) VALUES (?, ?, ?) "
      "ON CONFLICT DO UPDATE SET is_revoked = 0, is_marker = excluded.is_marker",
      account.name, account.is_staff, account.is_marker);
}

void Accounts::set_hides_names(const std::string& name, bool hides) {
  database_->rows("UPDATE accounts SET hides_names = ? WHERE name = ?", hides, name);
}

void Accounts::revoke(const std::string& name) {
  database_->rows("UPDATE accounts SET is_revoked = 1 WHERE name = ?", name);
  database_->rows("DELETE FROM tokens WHERE account = ?", name);
}

std::optional<Account> Accounts::named(const std::string& name) const {
  return account_in(database_->row("SELECT * FROM accounts WHERE name = ?", name));
}

bool Accounts::is_revoked(const std::string& name) const {
  return !database_->rows("SELECT 1 FROM accounts WHERE name = ? AND is_revoked", name).empty();
}

std::string Accounts::new_token(const std::string& name, TokenKind kind) {
  std::string token = random_name(3);
  database_->rows("INSERT INTO tokens VALUES (?, ?, ?, ?)", digest(token), name, name_of(kind),
                  seconds_since_1970());
  database_->rows(
      "DELETE FROM tokens WHERE rowid IN (SELECT rowid FROM tokens WHERE account = ? AND kind = ? "
      "ORDER BY rowid DESC LIMIT -1 OFFSET 50)",
      name, name_of(kind));
  return token;
}

void Accounts::end_token(const std::string& token) {
  database_->rows("DELETE FROM tokens WHERE hash = ?", digest(token));
}

std::optional<Account> Accounts::holder_of(const std::string& token, TokenKind kind) const {
  const std::int64_t oldest =
      kind == TokenKind::session ? seconds_since_1970() - session_seconds : 0;
  return account_in(
      database_->row("SELECT accounts.* FROM tokens JOIN accounts ON name = account "
                     "WHERE hash = ? AND kind = ? AND made >= ? AND NOT is_revoked",
                     digest(token), name_of(kind), oldest));
}

std::uint64_t Accounts::secret_number(const std::string& purpose) const {
  return derive_number(secret_, purpose);
}

}  // namespace gpulab::server
