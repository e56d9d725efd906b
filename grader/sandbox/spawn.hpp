// Starts a program with exactly the descriptors that it is given, and no environment.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "sandbox/cgroup.hpp"

namespace gpulab::sandbox {

// The number that the program sees, to the grader's descriptor.
using Descriptors = std::map<int, int>;

enum class User : bool { same, unprivileged };

// A started program. The destructor kills it and waits for it.
class Child {
 public:
  // It starts in `cgroup`, if there is one.
  Child(std::vector<std::string> arguments, const Descriptors& descriptors, User user,
        const std::optional<Cgroup>& cgroup);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

 private:
  pid_t id_;
};

}  // namespace gpulab::sandbox
