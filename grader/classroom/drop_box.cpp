#include "classroom/drop_box.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <regex>

#include "classroom/collected.hpp"
#include "protocol/channel.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

using FileStatus = struct stat;

std::string login_of(uid_t user) {
  passwd record{};
  passwd* found = nullptr;
  std::array<char, 16384> texts{};
  ::getpwuid_r(user, &record, texts.data(), texts.size(), &found);
  return found != nullptr ? record.pw_name : std::to_string(user);
}

Time changed_at(const FileStatus& status) {
  return Time(std::chrono::seconds(status.st_ctim.tv_sec));
}

// Staff must be able to read a delivery, and other students must not.
mode_t mode_for(const fs::path& box) {
  FileStatus status{};
  if (::stat(box.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      ::access(box.c_str(), W_OK | X_OK) != 0) {
    throw UsageError(box.string() + " is not a folder that you can write to. Check its name.");
  }
  const bool in_its_group = status.st_gid == ::getegid() || ::group_member(status.st_gid) != 0;
  if ((status.st_mode & S_ISGID) != 0 && !in_its_group) return 0440;
  if (status.st_uid == 0 || status.st_uid == ::geteuid()) return 0400;
  // If the box cannot be listed, other students cannot guess the file's name.
  if (::access(box.c_str(), R_OK) != 0) return 0444;
  throw UsageError(fmt::format(
      "Other students could read what you put in {0}, so nothing was delivered. Its owner can put "
      "that right with: chmod 1733 {0}",
      shell_quote(box)));
}

struct DeliveryName {
  std::string assignment;
  std::string login;
};

std::optional<DeliveryName> read_delivery_name(const std::string& name) {
  static const std::regex pattern(R"((.+?)\+(.+)\+[0-9a-f]{32}\.tar\.gz)");
  std::smatch match;
  if (!std::regex_match(name, match, pattern)) return std::nullopt;
  return DeliveryName{match[1], match[2]};
}

// Copies one delivery, or returns why it cannot.
std::optional<std::string> keep(const fs::path& file, const std::string& claimed,
                                const Collected& kept) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  FileStatus status{};
  if (::fstat(opened.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return "is not a file that can be read";
  }
  const std::string bytes =
      protocol::read_from(opened.get(), 0, submission::most_archive_bytes + 1);
  ::fstat(opened.get(), &status);  // Again, so that the time covers all that was read.

  const std::string owner = login_of(status.st_uid);
  const std::string name = digest(file.filename().string() + owner + digest(bytes));
  if (!kept.has(name)) {
    kept.keep(name,
              {printable(file.filename().string()), printable(owner), printable(claimed),
               changed_at(status), status.st_ctim.tv_nsec, digest(bytes)},
              bytes);
  }
  return std::nullopt;
}

}  // namespace

std::string own_login() { return login_of(::geteuid()); }

std::string owner_of_file(const fs::path& file) {
  FileStatus status{};
  return ::stat(file.c_str(), &status) == 0 ? login_of(status.st_uid) : own_login();
}

Receipt deliver(const fs::path& box, const std::string& assignment, std::string_view archive) {
  const mode_t mode = mode_for(box);
  const fs::path file = box / fmt::format("{}+{}+{:016x}{:016x}.tar.gz", assignment, own_login(),
                                          random_number(), random_number());
  replace_file(file, archive, static_cast<fs::perms>(mode));
  FileStatus status{};
  checked(::stat(file.c_str(), &status), "looking for the delivery");
  return {file, changed_at(status)};
}

bool is_drop_box(const fs::path& folder) {
  // In a folder that anyone can write to, a file's name proves nothing.
  constexpr fs::perms open_to_all = fs::perms::sticky_bit | fs::perms::others_write;
  return (fs::status(folder).permissions() & open_to_all) == open_to_all ||
         std::ranges::any_of(fs::directory_iterator(folder), [](const fs::path& file) {
           return read_delivery_name(file.filename()).has_value();
         });
}

Intake collect(const fs::path& box, const fs::path& class_folder, const std::string& assignment) {
  Intake intake{.description = "a drop box"};
  const Collected kept(class_folder);
  for (const fs::path& file : fs::directory_iterator(box)) {
    const auto name = read_delivery_name(file.filename());
    if (file.filename().string().starts_with('.') || (name && name->assignment != assignment))
      continue;
    if (const auto problem =
            name ? keep(file, name->login, kept) : "was not delivered by `gpulab submit`") {
      intake.strays.push_back(fmt::format("{} {}.", file.filename().string(), *problem));
    }
  }
  std::ranges::sort(intake.strays);
  intake.entries = kept.entries();
  std::erase_if(intake.entries, [](const Entry& entry) { return entry.is_from_server; });
  if (intake.entries.empty()) {
    throw UsageError(fmt::format("Nothing has been delivered for {} to the drop box {}.",
                                 assignment, box.string()));
  }
  return intake;
}

}  // namespace gpulab::classroom
