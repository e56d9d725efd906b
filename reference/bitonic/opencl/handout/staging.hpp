// Pinned host memory for the keys to travel through.
//
// A GPU can fetch only from memory that the system has promised not to move. Given any other, the
// driver first copies it into such memory, on one core, and that takes longer than sorting it.
// Doing that copy ourselves lets several cores share it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <vector>

#include "device.hpp"

class Staging {
 public:
  // OpenCL has no word for pinned, but a mapped CL_MEM_ALLOC_HOST_PTR buffer is.
  Staging(const Device& device, std::size_t capacity)
      : queue_(device.queue()),
        capacity_(capacity),
        buffer_(device.buffer(capacity * sizeof(std::int32_t), CL_MEM_ALLOC_HOST_PTR)) {
    cl_int status = CL_SUCCESS;
    keys_ = clEnqueueMapBuffer(queue_, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               capacity * sizeof(std::int32_t), 0, nullptr, nullptr, &status);
    check(status, "mapping pinned memory");
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    clEnqueueUnmapMemObject(queue_, buffer_.get(), keys_, 0, nullptr, nullptr);
    clFinish(queue_);
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::int32_t* keys() const { return static_cast<std::int32_t*>(keys_); }

 private:
  cl_command_queue queue_;
  std::size_t capacity_;
  Owned<cl_mem> buffer_;
  void* keys_ = nullptr;
};

inline void copy_in_parallel(const std::int32_t* from, std::size_t count, std::int32_t* to) {
  // Four parts, unless they would be too small to be worth a thread.
  const std::size_t part = std::max<std::size_t>((count + 3) / 4, std::size_t{1} << 20U);
  std::vector<std::future<void>> others;  // Each waits for its thread when it is destroyed.
  for (std::size_t start = part; start < count; start += part) {
    others.push_back(std::async(std::launch::async, [=] {
      std::copy_n(from + start, std::min(part, count - start), to + start);
    }));
  }
  std::copy_n(from, std::min(part, count), to);
}
