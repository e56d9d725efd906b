// The LabBuilders of one lab on one host. Each is made when it is first needed. Threads may share
// this.
#pragma once

#include <mutex>

#include "course/course.hpp"
#include "execution/lab_builder.hpp"

namespace gpulab::execution {

class LabBuilders {
 public:
  LabBuilders(HostContext host, course::Course course, course::Assignment assignment)
      : host_(std::move(host)), course_(std::move(course)), assignment_(std::move(assignment)) {}

  [[nodiscard]] const HostContext& host() const { return host_; }
  [[nodiscard]] const course::Course& course() const { return course_; }
  [[nodiscard]] const course::Assignment& assignment() const { return assignment_; }

  const LabBuilder& for_backend(const course::Backend& backend,
                                std::optional<course::DeviceKind> wanted) {
    const std::scoped_lock lock(mutex_);
    return builders_.try_emplace({backend.name, wanted}, host_, assignment_, backend, wanted)
        .first->second;
  }

 private:
  HostContext host_;
  course::Course course_;
  course::Assignment assignment_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::optional<course::DeviceKind>>, LabBuilder> builders_;
};

}  // namespace gpulab::execution
