// What the test programs share. Each holds many small scenarios, and its argument chooses one.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) expect((call) == cudaSuccess, #call, __LINE__)

inline void expect(bool holds, const char* what, int line) {
  if (holds) return;
  std::printf("line %d: %s\n", line, what);
  std::exit(3);
}

template <typename T>
class OnDevice {
 public:
  explicit OnDevice(std::size_t count) : count_(count) {
    OK(cudaMalloc(&data_, count * sizeof(T)));
  }
  explicit OnDevice(const std::vector<T>& values) : OnDevice(values.size()) {
    OK(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  OnDevice(std::size_t count, T value) : OnDevice(std::vector<T>(count, value)) {}
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { cudaFree(data_); }

  operator T*() const { return data_; }

  std::vector<T> fetch() const {
    std::vector<T> values(count_);
    OK(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

template <typename T>
class Pinned {
 public:
  explicit Pinned(std::size_t count) { OK(cudaMallocHost(&data_, count * sizeof(T))); }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() { cudaFreeHost(data_); }

  operator T*() const { return data_; }

 private:
  T* data_ = nullptr;
};

class Stream {
 public:
  explicit Stream(unsigned flags = cudaStreamDefault) {
    OK(cudaStreamCreateWithFlags(&stream_, flags));
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

class Event {
 public:
  Event() { OK(cudaEventCreate(&event_)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  operator cudaEvent_t() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

// Prints numbers that a GPU must print too. They are rounded to this many decimal places.
template <typename T>
void show(const char* what, const std::vector<T>& values, int places = 0) {
  const double scale = std::pow(10, places);
  std::printf("%s:", what);
  for (const T value : values)
    std::printf(" %.*f", places, (std::round(static_cast<double>(value) * scale) / scale) + 0.0);
  std::printf("\n");
}

inline std::map<std::string, void (*)(bool)>& scenarios() {
  static std::map<std::string, void (*)(bool)> all;
  return all;
}

// The body sees `bug`, which is true if a second argument is given.
#define SCENARIO(name)                                                   \
  static void run_##name(bool bug);                                      \
  const bool has_##name = scenarios().emplace(#name, run_##name).second; \
  static void run_##name([[maybe_unused]] bool bug)

// With no argument, it runs every scenario.
inline int run_scenarios(int argc, char** argv) {
  for (const auto& [name, scenario] : scenarios()) {
    if (argc > 1 && name != argv[1]) continue;
    scenario(argc > 2);
    const cudaError_t status = cudaDeviceSynchronize();
    EXPECT(argc > 2 || status == cudaSuccess);
    std::printf("%s ran\n", name.c_str());
  }
  return 0;
}
