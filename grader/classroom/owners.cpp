#include "classroom/owners.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace gpulab::classroom {
namespace {

using People = std::vector<Person*>;

bool is_named_by_hand(const Entry& entry) {
  return entry.origin == Entry::Origin::folder || entry.origin == Entry::Origin::clone;
}

class OwnerFinder {
 public:
  OwnerFinder(const std::vector<Entry>& entries, Roster& roster)
      : roster_(&roster), slug_(best_slug(entries)) {
    for (const Entry& entry : entries) {
      ids_by_name_[entry.name].insert(entry.id);
      if (!is_named_by_hand(entry) && !with_platform_id(entry).empty()) roster_has_ids_ = true;
    }
  }

  People owners_of(Entry& entry) {
    People found = is_named_by_hand(entry) ? owners_of_folder(entry) : owners_of_upload(entry);
    if (found.size() > 1 && !is_team(found)) {
      entry.doubts.push_back(
          fmt::format("It could be the work of {}. Add {} to the roster as one's `login`.",
                      ids_of(found), entry.id));
      found.clear();
    }
    return found.empty() ? People{&stranger(entry)} : found;
  }

 private:
  static bool is_team(const People& people) {
    return std::ranges::all_of(people, [&](const Person* one) {
      return !one->team.empty() && as_label(one->team) == as_label(people.front()->team);
    });
  }

  [[nodiscard]] People with_id_or_team(const std::string& text) const {
    const People found = roster_->with_id(text);
    return found.empty() ? roster_->in_team(text) : found;
  }

  // Folders may be called <slug>-<login>, and both parts may have hyphens. The slug is a prefix of
  // most of the names. Of those prefixes, this picks the one that leaves the most known logins.
  [[nodiscard]] std::optional<std::string> best_slug(const std::vector<Entry>& entries) const {
    std::map<std::string, std::vector<std::string>> endings;
    for (const Entry& entry : entries) {
      const std::string name = entry.slug + entry.id;
      for (std::size_t size = 1; size < name.size() && is_named_by_hand(entry); ++size) {
        if (name[size - 1] == '-' || name[size - 1] == '_')
          endings[name.substr(0, size)].push_back(name.substr(size));
      }
    }
    std::optional<std::string> best;
    std::ptrdiff_t most_known = 0;
    for (const auto& [slug, logins] : endings) {
      if (logins.size() < 2 || 2 * logins.size() <= entries.size()) continue;
      const auto known = std::ranges::count_if(
          logins, [&](const std::string& login) { return !with_id_or_team(login).empty(); });
      if (known <= most_known) continue;
      most_known = known;
      best = slug;
    }
    return best;
  }

  People owners_of_folder(Entry& entry) {
    const bool is_clone = entry.origin == Entry::Origin::clone;
    const std::string name = entry.slug + entry.id;
    People found = with_id_or_team(name);
    if (found.empty() && !is_clone) found = roster_->with_name(name);
    if (!found.empty()) {
      if (found.size() == 1 && found[0]->team.empty()) roster_->add_alias(*found[0], name);
      return found;
    }
    const bool has_slug = slug_ && name.starts_with(*slug_);
    const std::string login = has_slug ? name.substr(slug_->size()) : entry.id;
    if (!is_clone) return has_slug ? with_id_or_team(login) : found;
    entry.id = login;
    found = with_id_or_team(login);
    return found.empty() ? owners_of_second_clone(entry) : found;
  }

  // GitHub Classroom adds "-1" to the name when a student accepts an assignment again.
  People owners_of_second_clone(Entry& entry) const {
    static const std::regex numbered(R"((.+)-\d)");
    std::smatch match;
    if (!std::regex_match(entry.id, match, numbered)) return {};
    People found = with_id_or_team(match[1]);
    if (found.empty() || !found[0]->listed) return {};
    entry.doubts.push_back(fmt::format(
        "{} is taken for a second repository of {}. If it is, `accept` it in overrides.csv. If it "
        "is not, add the login {} to the roster.",
        entry.source, match.str(1), entry.id));
    return found;
  }

  [[nodiscard]] People with_platform_id(const Entry& entry) const {
    People found = roster_->with_id(entry.id);
    std::erase_if(found, [&](const Person* one) {
      return entry.origin == Entry::Origin::numbered && !may_be_same_person(one->name, entry.name);
    });
    return found;
  }

  People owners_of_upload(const Entry& entry) {
    if (entry.origin == Entry::Origin::drop_box) return roster_->with_id(entry.id);
    People found = with_platform_id(entry);
    // Group work has the group's name. In Moodle, its number is the group's too.
    if (found.empty() || comparable_name(found[0]->name) != comparable_name(entry.name)) {
      if (People team = roster_->make_team_of(entry.name); !team.empty()) return team;
    }
    // A name is weaker evidence than an id. It is used only if the roster lacks the platform's ids.
    if (!found.empty() || roster_has_ids_ || ids_by_name_.at(entry.name).size() > 1) return found;
    found = roster_->with_name(entry.name);
    if (found.size() == 1 && roster_->with_id(entry.id).empty())
      roster_->add_alias(*found[0], entry.id);
    return found;
  }

  Person& stranger(Entry& entry) {
    const People with_number = roster_->with_id(entry.id);
    if (entry.origin != Entry::Origin::numbered || with_number.empty())
      return roster_->add(entry.id, entry.name);
    entry.doubts.push_back(
        fmt::format("The roster gives its number, {}, to {}. If they are the same person, make the "
                    "names agree.",
                    entry.id, with_number[0]->name));
    const std::string id = entry.name + "_" + entry.id;
    const People known = roster_->with_id(id);
    return known.empty() ? roster_->add(id, entry.name) : *known[0];
  }

  Roster* roster_;
  std::optional<std::string> slug_;
  std::map<std::string, std::set<std::string>> ids_by_name_;
  bool roster_has_ids_ = false;
};

}  // namespace

std::vector<People> find_owners(std::vector<Entry>& entries, Roster& roster) {
  OwnerFinder finder(entries, roster);
  std::vector<People> owners;
  owners.reserve(entries.size());
  for (Entry& entry : entries) owners.push_back(finder.owners_of(entry));
  return owners;
}

std::string ids_of(const People& people) {
  std::vector<std::string> ids(people.size());
  std::ranges::transform(people, ids.begin(), &Person::id);
  return fmt::format("{}", fmt::join(ids, " or "));
}

}  // namespace gpulab::classroom
