// OpenCL's launches and waits, and what its copies share with them.
//
// OpenCL leaves a kernel's fault undefined, so it is injected as NVIDIA's implementation shows it:
// the launch succeeds, and from then on every call that waits fails.
#include <array>

#include "interposer/opencl.hpp"

namespace gpulab::interposer::opencl {
namespace {

std::atomic<bool> kernel_faulted = false;

constexpr cl_int wait_for_faulted_kernel = -9999;  // NVIDIA's own code.

// Sums the time of each call's commands from their events.
class EventTimer {
 public:
  EventTimer() {
    recorder().after_each_call([this] { report(); });
  }

  // Takes over one reference to the event.
  void add(EventKind kind, cl_event event) {
    const std::scoped_lock lock(mutex_);
    events_.emplace_back(kind, event);
  }

 private:
  void report() {
    const std::scoped_lock lock(mutex_);
    std::map<EventKind, std::uint64_t> totals_ns{{EventKind::kernel_time, 0},
                                                 {EventKind::copy_time, 0}};
    for (const auto& [kind, event] : events_) {
      cl_ulong start = 0;
      cl_ulong end = 0;
      REAL(clWaitForEvents)(1, &event);
      REAL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                    nullptr);
      REAL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
      REAL(clReleaseEvent)(event);
      if (end > start) totals_ns[kind] += end - start;
    }
    events_.clear();
    for (const auto& [kind, total_ns] : totals_ns) Recorder::report_value(kind, total_ns);
  }

  std::mutex mutex_;
  std::vector<std::pair<EventKind, cl_event>> events_;
};

void time_event(EventKind kind, cl_event event) {
  static auto* const timer = new EventTimer;
  timer->add(kind, event);
}

cl_int enqueue(const char* call, EventKind kind, const Queueing& where, const Enqueue& real_call) {
  if (recorder().plan().watch != protocol::Watch::device_time) {
    return report_status(call, real_call(where.event));
  }
  cl_event event = nullptr;
  const cl_int status = report_status(call, real_call(&event));
  if (status != CL_SUCCESS) return status;
  if (where.event != nullptr) REAL(clRetainEvent)(*where.event = event);
  time_event(kind, event);
  return status;
}

cl_int launch(const char* call, cl_kernel kernel, const Queueing& where, const Enqueue& real_call) {
  show_buffers_as_written(where);
  if (!recorder().watching()) return enqueue(call, EventKind::kernel_time, where, real_call);
  if (recorder().fails(call, Fault::refused_launch)) return CL_INVALID_WORK_GROUP_SIZE;
  if (recorder().fails(call, Fault::kernel_fault)) kernel_faulted = true;
  if (kernel_faulted || recorder().plan().skip_kernels) return where.skip();

  std::array<char, 256> name{};
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
  recorder().report(EventKind::kernel, call, name.data());
  const cl_int status = enqueue(call, EventKind::kernel_time, where, real_call);
  // A null buffer is a legal argument, so let the kernel run and see whether it uses it.
  if (status == CL_SUCCESS && recorder().has_injected(Fault::allocation) &&
      REAL(clFinish)(where.queue) != CL_SUCCESS) {
    recorder().report(EventKind::used_failed, call);
  }
  return status;
}

}  // namespace

cl_int transfer(const char* call, cl_bool waits, const Queueing& where, const Enqueue& real_call) {
  if (kernel_faulted) return waits != CL_FALSE ? CL_OUT_OF_RESOURCES : where.skip();
  if (recorder().fails(call, Fault::transfer)) return CL_OUT_OF_RESOURCES;
  const cl_int status = enqueue(call, EventKind::copy_time, where, real_call);
  if ((status == CL_INVALID_MEM_OBJECT || status == CL_INVALID_VALUE) &&
      recorder().has_injected(Fault::allocation)) {
    recorder().report(EventKind::used_failed, call);
  }
  return status;
}

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint waits, const cl_event* list,
                              cl_event* event) {
  return launch(__func__, kernel, {queue, waits, list, event}, [&](cl_event* made) {
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                        list, made);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* list,
                     cl_event* event) {
  return launch(__func__, kernel, {queue, waits, list, event}, [&](cl_event* made) {
    return REAL(clEnqueueTask)(queue, kernel, waits, list, made);
  });
}

cl_int clFinish(cl_command_queue queue) {
  const cl_int status = report_status(__func__, REAL(clFinish)(queue));
  return kernel_faulted ? CL_INVALID_COMMAND_QUEUE : status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = report_status(__func__, REAL(clWaitForEvents)(count, events));
  return kernel_faulted ? wait_for_faulted_kernel : status;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace gpulab::interposer::opencl
