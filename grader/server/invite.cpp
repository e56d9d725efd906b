// Makes accounts and their links. It works whether or not the server is running.
#include <fmt/format.h>

#include <iostream>

#include "classroom/owners.hpp"
#include "classroom/term.hpp"
#include "server/accounts.hpp"
#include "server/settings.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::server {
namespace {

void require_plain_name(const std::string& name) {
  const bool is_plain = !name.empty() && name.size() <= 100 && printable(name) == name &&
                        trim(name) == name && name.find_first_of("\t\n") == std::string::npos &&
                        !contains("=+-@#", name.substr(0, 1));
  if (!is_plain) {
    throw UsageError(fmt::format(
        "\"{:.100}\" cannot be an account's name. Use a login, a number or an e-mail address.",
        name));
  }
}

// The roster's id for a name, if it has one.
std::optional<std::string> id_on(const classroom::Roster& roster, const std::string& name) {
  std::vector<classroom::Person*> found = roster.with_id(name);
  if (found.empty() && contains(name, " ")) found = roster.with_name(name);
  if (found.size() > 1) {
    throw UsageError(
        fmt::format("{} could be {}. Use the roster's id.", name, classroom::ids_of(found)));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]->id);
}

// Those whom the command names, or else the whole class.
std::vector<std::string> names_to_invite(const InviteSettings& settings,
                                         const classroom::Roster& roster,
                                         const Accounts& accounts) {
  std::vector<std::string> names = settings.names;
  if (names.empty() && !settings.as_staff && !settings.revokes) {
    for (const classroom::Person& person : roster.people()) {
      if (!accounts.is_revoked(person.id)) names.push_back(person.id);
    }
  }
  if (names.empty()) {
    throw UsageError(settings.as_staff || settings.revokes
                         ? "Name at least one person."
                         : fmt::format("Name a student, or list the class in {}/staff/roster.csv.",
                                       settings.term));
  }
  return names;
}

std::vector<Account> accounts_for(const InviteSettings& settings, const classroom::Roster& roster,
                                  const Accounts& accounts) {
  std::vector<Account> wanted;
  for (const std::string& name : names_to_invite(settings, roster, accounts)) {
    const std::optional<std::string> id = id_on(roster, name);
    if (!id) require_plain_name(name);
    Account account = accounts.named(id.value_or(name))
                          .value_or(Account{id.value_or(name), !id && settings.as_staff});
    if (account.is_staff != settings.as_staff && !settings.revokes) {
      throw UsageError(account.is_staff
                           ? name + " is on the staff. Add --staff or --marker."
                           : name + " is a student. Give the staff's account another name.");
    }
    if (!settings.revokes) account.is_marker = settings.as_marker;
    const auto is_same = [&](const Account& other) {
      return classroom::as_alias(other.name) == classroom::as_alias(account.name);
    };
    if (settings.names.empty() || std::ranges::none_of(wanted, is_same)) wanted.push_back(account);
  }
  return wanted;
}

}  // namespace

void run_invite(const InviteSettings& settings) {
  const fs::path term = settings.term;
  classroom::open_term(term);
  const FileLock one_at_a_time(term / ".invite.lock");
  Database database(term);
  Accounts accounts(database);
  const fs::path sheet = term / "staff/roster.csv";
  const classroom::Roster roster(sheet, classroom::read_policy(term / "staff/policy.csv"));
  const std::vector<Account> wanted = accounts_for(settings, roster, accounts);

  if (!settings.url.empty()) database.set("public url", settings.url);
  std::string url = database.setting("public url");
  if (url.empty()) url = database.setting("local url");
  if (url.empty()) url = "http://127.0.0.1:8080";

  std::string text;
  Json invitations = Json::array();
  for (const Account& account : wanted) {
    if (!settings.revokes && !account.is_staff && roster.with_id(account.name).empty())
      classroom::add_to_roster(sheet, account.name);
  }
  database.transaction([&] {
    for (const Account& account : wanted) {
      if (settings.revokes) {
        if (!accounts.named(account.name) && roster.with_id(account.name).empty())
          throw UsageError(account.name + " has no account. Nothing was revoked.");
        accounts.admit(account);  // A proxy could sign in somebody who was never invited.
        accounts.revoke(account.name);
        text += account.name + " is signed out, and every link and token of theirs is void.\n";
        continue;
      }
      accounts.admit(account);
      const std::string token = accounts.new_token(account.name, TokenKind::invitation);
      const std::string link = fmt::format("{}/join/{}", url, token);
      invitations.push_back({{"student", account.name}, {"link", link}, {"token", token}});
      text += fmt::format("{}\t{}\n", account.name, link);
    }
  });
  // The file may be a terminal or a pipe, so it is not replaced.
  if (const fs::path file = settings.json_file; !file.empty()) {
    write_file(file, "");
    if (fs::is_regular_file(file)) close_to_others(file);
    write_file(file, Json{{"invitations", invitations}}.dump(2) + "\n");
  }
  std::cout << printable(text);
}

}  // namespace gpulab::server
