// What an assignment's adapter and a back end's hooks see of the driver.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "protocol/arrays.hpp"
#include "protocol/driver.hpp"

namespace gpulab::driver {

// An array that the function gets as device memory.
struct DeviceArray {
  std::string name;
  std::span<std::byte> on_host;
  bool is_output = false;
  std::byte* on_device = nullptr;  // Null if the array is empty, or there is no device.
};

// The arrays of one call, under the names that the assignment's plug-in gave them.
class Call {
 public:
  Call(const protocol::Request& request, std::span<std::byte> memory,
       std::span<const DeviceArray> device_arrays = {})
      : request_(&request), memory_(memory), device_arrays_(device_arrays) {}

  template <typename T>
  [[nodiscard]] std::span<const T> input(const std::string& name) const {
    return protocol::view_as<const T>(array(name, request_->inputs.at(name)));
  }

  template <typename T>
  [[nodiscard]] T scalar(const std::string& name) const {
    return protocol::view_as<const T>(bytes(request_->inputs.at(name))).front();
  }

  template <typename T>
  [[nodiscard]] std::span<T> output(const std::string& name) const {
    return protocol::view_as<T>(array(name, request_->outputs.at(name)));
  }

 private:
  [[nodiscard]] std::span<std::byte> bytes(protocol::Slot slot) const {
    return memory_.subspan(slot.offset, slot.size_bytes);
  }

  [[nodiscard]] std::span<std::byte> array(const std::string& name, protocol::Slot slot) const {
    const auto placed = std::ranges::find(device_arrays_, name, &DeviceArray::name);
    return placed != device_arrays_.end() ? std::span(placed->on_device, slot.size_bytes)
                                          : bytes(slot);
  }

  const protocol::Request* request_;
  std::span<std::byte> memory_;
  std::span<const DeviceArray> device_arrays_;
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

// A back end with device-arrays="true" defines these four. Each returns the device's error, or
// null.
//
// Allocates the arrays, and copies them there. Outputs are copied too, since they hold poison.
[[gnu::weak]] const char* upload_arrays(std::span<DeviceArray> arrays);
// Leaves nothing of the arrays in the device's cache.
[[gnu::weak]] const char* empty_device_cache();
[[gnu::weak]] const char* wait_for_device();  // For all of its work, on every stream.
// Copies the outputs back, and frees all the arrays.
[[gnu::weak]] const char* download_arrays(std::span<const DeviceArray> arrays);

}  // namespace gpulab::driver
