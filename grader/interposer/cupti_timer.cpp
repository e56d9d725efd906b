#include "interposer/cupti_timer.hpp"

#ifdef GPULAB_HAS_CUPTI

#include <cupti.h>

#include <string>

#include "interposer/recorder.hpp"

namespace gpulab::interposer::cuda {
namespace {

// Loaded by hand, because the interposer must load on machines that have no CUDA.
void* library = nullptr;
// NOLINTNEXTLINE(bugprone-macro-parentheses): decltype needs the bare name.
#define CUPTI(name) reinterpret_cast<decltype(name)*>(::dlsym(library, #name))

std::atomic<std::uint64_t> kernel_ns = 0;
std::atomic<std::uint64_t> copy_ns = 0;

void give_buffer(std::uint8_t** buffer, std::size_t* size_bytes, std::size_t* most_records) {
  *size_bytes = std::size_t{1} << 20U;
  *buffer = new std::uint8_t[*size_bytes];
  *most_records = 0;
}

// Every version of these records has `start` and `end` in the same place.
template <typename Record>
std::uint64_t duration_ns(const CUpti_Activity* activity) {
  const auto* record = reinterpret_cast<const Record*>(activity);
  return record->end - record->start;
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size_bytes*/, std::size_t used_bytes) {
  const auto next_record = CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr;
       next_record(buffer, used_bytes, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      copy_ns += duration_ns<CUpti_ActivityMemcpy5>(record);
    }
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      kernel_ns += duration_ns<CUpti_ActivityKernel9>(record);
    }
  }
  delete[] buffer;
}

void start(int runtime_version) {
  library = ::dlopen(("libcupti.so." + std::to_string(runtime_version / 1000)).c_str(), RTLD_NOW);
  if (library == nullptr ||
      CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer) != CUPTI_SUCCESS ||
      CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS ||
      CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_MEMCPY) != CUPTI_SUCCESS) {
    return;
  }
  recorder().after_each_call([] {
    real<int()>("cudaDeviceSynchronize")();
    CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    Recorder::report_value(EventKind::kernel_time, kernel_ns.exchange(0));
    Recorder::report_value(EventKind::copy_time, copy_ns.exchange(0));
  });
}

}  // namespace

void start_cupti_timer(int runtime_version) {
  static std::once_flag once;
  std::call_once(once, start, runtime_version);
}

}  // namespace gpulab::interposer::cuda

#else

void gpulab::interposer::cuda::start_cupti_timer(int /*runtime_version*/) {}

#endif
