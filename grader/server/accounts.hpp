// Who may use the server, and the tokens that prove it. Only a token's hash is stored.
#pragma once

#include "server/database.hpp"
#include "support/enum_names.hpp"

namespace gpulab::server {

struct Account {
  std::string name;  // For a student, their id on the roster.
  bool is_staff = false;
  bool is_marker = false;    // On the staff, but with no say over the policy.
  bool hides_names = false;  // They have chosen to mark without seeing whose work it is.

  [[nodiscard]] bool is_lecturer() const { return is_staff && !is_marker; }
};

enum class TokenKind : std::uint8_t {
  invitation,  // Signs in through its link, and works for the API.
  session,     // A browser's cookie. It lasts for 30 days.
  folder,      // Comes in a downloaded folder, and works only for the API.
};
constexpr auto names_of(TokenKind /*tag*/) { return std::array{"invitation", "session", "folder"}; }

constexpr std::int64_t session_seconds = std::int64_t{30} * 24 * 3600;

// Random hexadecimal digits, 16 for each word.
std::string random_name(int words);

class Accounts {
 public:
  explicit Accounts(Database& database);

  // Makes the account if it is new, and lets it in again if it was revoked.
  void admit(const Account& account);
  void set_hides_names(const std::string& name, bool hides);
  // Ends all its tokens.
  void revoke(const std::string& name);
  [[nodiscard]] std::optional<Account> named(const std::string& name) const;
  [[nodiscard]] bool is_revoked(const std::string& name) const;

  // An account keeps its 50 newest tokens of each kind.
  std::string new_token(const std::string& name, TokenKind kind);
  void end_token(const std::string& token);
  [[nodiscard]] std::optional<Account> holder_of(const std::string& token, TokenKind kind) const;

  // The same for the same purpose, and unguessable without server.db.
  [[nodiscard]] std::uint64_t secret_number(const std::string& purpose) const;

 private:
  Database* database_;
  std::string secret_;
};

}  // namespace gpulab::server
