#include "interposer/cupti_timer.hpp"

#ifdef GPULAB_HAS_CUPTI
#include <cupti.h>
#endif

#include <optional>
#include <string>

#include "interposer/recorder.hpp"

namespace gpulab::interposer::cuda {
namespace {

#ifdef GPULAB_HAS_CUPTI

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

// Returns what kept it from starting, if anything did.
std::optional<std::string> start(int runtime_version) {
  library = ::dlopen(("libcupti.so." + std::to_string(runtime_version / 1000)).c_str(), RTLD_NOW);
  if (library == nullptr) return ::dlerror();
  CUptiResult result = CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer);
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY}) {
    if (result == CUPTI_SUCCESS) result = CUPTI(cuptiActivityEnable)(kind);
  }
  if (result != CUPTI_SUCCESS) {
    const char* name = "an unknown error";
    CUPTI(cuptiGetResultString)(result, &name);
    return name;
  }
  // The driver's own copies and kernels do not count.
  if (recorder().plan().arrays_on_device) {
    recorder().before_each_call([] {
      CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
      kernel_ns = 0;
      copy_ns = 0;
    });
  }
  recorder().after_each_call([] {
    real<int()>("cudaDeviceSynchronize")();
    CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    Recorder::report_value(EventKind::kernel_time, kernel_ns.exchange(0));
    Recorder::report_value(EventKind::copy_time, copy_ns.exchange(0));
  });
  return std::nullopt;
}

#else

std::optional<std::string> start(int /*runtime_version*/) { return "gpulab was built without it"; }

#endif

}  // namespace

void start_cupti_timer(int runtime_version) {
  static std::once_flag once;
  std::call_once(once, [&] {
    if (const auto obstacle = start(runtime_version)) {
      recorder().after_each_call([why = "CUPTI did not start: " + *obstacle] {
        Recorder::report_text(EventKind::untraced, why);
      });
    }
  });
}

}  // namespace gpulab::interposer::cuda
