// One assignment's rigs in one workshop, each made when it is first needed. Threads may share this.
#pragma once

#include <mutex>

#include "course/course.hpp"
#include "trial/rig.hpp"

namespace gpulab::trial {

class Rigs {
 public:
  Rigs(Workshop workshop, const course::Course& course, const course::Assignment& assignment)
      : workshop_(std::move(workshop)), course_(&course), assignment_(&assignment) {}

  [[nodiscard]] const Workshop& workshop() const { return workshop_; }
  [[nodiscard]] const course::Course& course() const { return *course_; }
  [[nodiscard]] const course::Assignment& assignment() const { return *assignment_; }

  const Rig& of(const course::Backend& backend, std::optional<course::DeviceKind> wanted) {
    const std::scoped_lock lock(mutex_);
    return rigs_.try_emplace({backend.name, wanted}, workshop_, *assignment_, backend, wanted)
        .first->second;
  }

 private:
  Workshop workshop_;
  const course::Course* course_;
  const course::Assignment* assignment_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::optional<course::DeviceKind>>, Rig> rigs_;
};

}  // namespace gpulab::trial
