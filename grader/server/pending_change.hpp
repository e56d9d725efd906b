// A change that may move many marks waits here, while its author reads whose marks would move.
#pragma once

#include <mutex>

#include "classroom/changes.hpp"
#include "classroom/intake.hpp"
#include "classroom/sheet_edits.hpp"

namespace gpulab::server {

struct PendingChange {
  std::string id;
  std::string lab;  // Empty for a change to the term's own sheets.
  std::string why;
  std::string back;  // The page to return to.
  // It is one of these three.
  std::vector<classroom::RowEdit> edits;
  std::optional<std::string> roster;
  std::optional<classroom::Intake> download;

  std::map<std::string, std::vector<classroom::Change>> moves;  // By lab.
};

// Each account has one at most.
class PendingChanges {
 public:
  void keep(const std::string& account, PendingChange change) {
    const std::scoped_lock lock(mutex_);
    changes_[account] = std::move(change);
  }

  std::optional<PendingChange> take(const std::string& account, const std::string& id) {
    const std::scoped_lock lock(mutex_);
    const auto found = changes_.find(account);
    if (found == changes_.end() || found->second.id != id) return std::nullopt;
    return std::move(changes_.extract(found).mapped());
  }

 private:
  std::mutex mutex_;
  std::map<std::string, PendingChange> changes_;
};

}  // namespace gpulab::server
