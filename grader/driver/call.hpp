// What an assignment's adapter and a back end's hooks see of the driver.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "protocol/arrays.hpp"
#include "protocol/driver.hpp"

namespace gpulab::driver {

// The arrays of one call, under the names that the assignment's plug-in gave them.
class Call {
 public:
  Call(const protocol::Request& request, std::span<std::byte> memory)
      : request_(&request), memory_(memory) {}

  template <typename T>
  [[nodiscard]] std::span<const T> input(const std::string& name) const {
    return protocol::view_as<const T>(bytes(request_->inputs.at(name)));
  }

  template <typename T>
  [[nodiscard]] T scalar(const std::string& name) const {
    return input<T>(name).front();
  }

  template <typename T>
  [[nodiscard]] std::span<T> output(const std::string& name) const {
    return protocol::view_as<T>(bytes(request_->outputs.at(name)));
  }

 private:
  [[nodiscard]] std::span<std::byte> bytes(protocol::Slot slot) const {
    return memory_.subspan(slot.offset, slot.size_bytes);
  }

  const protocol::Request* request_;
  std::span<std::byte> memory_;
};

// The adapter defines this: it calls the student's function and returns what that returns.
int call_solution(const Call& call);

// Calls the student's setup(), function or teardown(), as the request says.
int perform(const protocol::Request& request, std::span<std::byte> memory);

// A back end's hooks may define any of the rest.
[[gnu::weak]] void start_backend();  // Before anything else.
[[gnu::weak]] void before_step(const protocol::Request& request, std::span<const std::byte> memory);
[[gnu::weak]] void stop_backend();  // After teardown().

// Once in a timing run, after setup() and before any call.
[[gnu::weak]] void prepare_for_timing(std::span<std::byte> memory);

}  // namespace gpulab::driver
