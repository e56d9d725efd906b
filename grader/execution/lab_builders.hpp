// One assignment's rigs in one workshop, each made when it is first needed. Threads may share this.
#pragma once

#include <mutex>

#include "course/course.hpp"
#include "execution/lab_builder.hpp"

namespace gpulab::execution {

class LabBuilders {
 public:
  LabBuilders(HostContext host, const course::Course& course, const course::Assignment& assignment)
      : host_(std::move(host)), course_(&course), assignment_(&assignment) {}

  [[nodiscard]] const HostContext& host() const { return host_; }
  [[nodiscard]] const course::Course& course() const { return *course_; }
  [[nodiscard]] const course::Assignment& assignment() const { return *assignment_; }

  const LabBuilder& for_backend(const course::Backend& backend,
                                std::optional<course::DeviceKind> wanted) {
    const std::scoped_lock lock(mutex_);
    return builders_.try_emplace({backend.name, wanted}, host_, *assignment_, backend, wanted)
        .first->second;
  }

 private:
  HostContext host_;
  const course::Course* course_;
  const course::Assignment* assignment_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::optional<course::DeviceKind>>, LabBuilder> builders_;
};

}  // namespace gpulab::execution
