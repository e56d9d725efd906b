// OpenCL's buffers, images and shared virtual memory, and the commands that copy and map them.
#include <mutex>
#include <span>

#include "interposer/opencl.hpp"

namespace gpulab::interposer::opencl {
namespace {

template <typename Make>
cl_mem create_memory(const char* call, std::size_t size_bytes, cl_int* status, Make make) {
  cl_mem made = create(call, Fault::allocation, CL_MEM_OBJECT_ALLOCATION_FAILURE, status, make);
  recorder().acquired(made, size_bytes, call);
  return made;
}

// Oclgrind loses track of a buffer's written bytes when the host writes it in parts, as a fill, a
// rectangle or a mapping does. So while it traces unwritten values, each buffer is copied out and
// back whole before each launch.
struct TracedBuffer {
  cl_context context;
  cl_mem buffer;
  cl_mem spare;
  std::size_t size_bytes;
};

std::mutex traced_mutex;
std::vector<TracedBuffer> traced_buffers;

void trace_buffer(cl_context context, cl_mem buffer, std::size_t size_bytes) {
  REAL(clRetainMemObject)(buffer);
  cl_mem spare = REAL(clCreateBuffer)(context, CL_MEM_READ_WRITE, size_bytes, nullptr, nullptr);
  const std::scoped_lock lock(traced_mutex);
  traced_buffers.push_back({context, buffer, spare, size_bytes});
}

// `make` is given the flags, the host's pointer and the place for the status.
template <typename Make>
cl_mem create_buffer(const char* call, cl_context context, cl_mem_flags flags, std::size_t size,
                     void* host, cl_int* status, Make make) {
  const protocol::Simulation& settings = recorder().plan().simulation;
  std::vector<unsigned char> poison;
  const bool fresh = host == nullptr && (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) == 0;
  if (recorder().watching() && fresh && size > 0 && size <= largest_poisoned_bytes &&
      settings.poison != 0) {
    poison.assign(size, settings.poison);
    host = poison.data();
    flags |= CL_MEM_COPY_HOST_PTR;
  }
  cl_mem buffer =
      create_memory(call, size, status, [&](cl_int* result) { return make(flags, host, result); });
  if (buffer != nullptr && settings.traces_unwritten && (settings.poison != 0 || !fresh))
    trace_buffer(context, buffer, size);
  return buffer;
}

// A mapping cannot be skipped, so a pending fault shows in it even if the call would not wait.
template <typename Map>
void* map_memory(const char* call, const Queueing& where, cl_int* status_out, Map map) {
  void* host = nullptr;
  const cl_int status = transfer(call, CL_TRUE, where, [&](cl_event* made) {
    cl_int result = CL_SUCCESS;
    host = map(made, &result);
    return result;
  });
  if (status_out != nullptr) *status_out = status;
  return host;
}

}  // namespace

void show_buffers_as_written(const Queueing& where) {
  const std::scoped_lock lock(traced_mutex);
  if (traced_buffers.empty()) return;
  cl_context current = nullptr;
  REAL(clGetCommandQueueInfo)(where.queue, CL_QUEUE_CONTEXT, sizeof(void*),
                              static_cast<void*>(&current), nullptr);
  const auto barrier = [&] {
    REAL(clEnqueueBarrierWithWaitList)(where.queue, where.wait_count, where.wait_list, nullptr);
  };
  for (auto& [context, buffer, spare, size_bytes] : traced_buffers) {
    if (context != current) continue;
    for (auto [from, to] : {std::pair(buffer, spare), std::pair(spare, buffer)}) {
      barrier();
      REAL(clEnqueueCopyBuffer)(where.queue, from, to, 0, 0, size_bytes, 0, nullptr, nullptr);
    }
  }
  barrier();
}

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                      cl_int* status) {
  return create_buffer(__func__, context, flags, size, host, status,
                       [&](cl_mem_flags with, void* from, cl_int* result) {
                         return REAL(clCreateBuffer)(context, with, size, from, result);
                       });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, std::size_t size, void* host,
                                    cl_int* status) {
  return create_buffer(__func__, context, flags, size, host, status,
                       [&](cl_mem_flags with, void* from, cl_int* result) {
                         return REAL(clCreateBufferWithProperties)(context, properties, with, size,
                                                                   from, result);
                       });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* status) {
  return create_memory(__func__, 0, status, [&](cl_int* result) {
    return REAL(clCreateImage)(context, flags, format, description, host, result);
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       std::size_t width, std::size_t height, std::size_t pitch, void* host,
                       cl_int* status) {
  return create_memory(__func__, 0, status, [&](cl_int* result) {
    return REAL(clCreateImage2D)(context, flags, format, width, height, pitch, host, result);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       std::size_t width, std::size_t height, std::size_t depth, std::size_t pitch,
                       std::size_t slice, void* host, cl_int* status) {
  return create_memory(__func__, 0, status, [&](cl_int* result) {
    return REAL(clCreateImage3D)(context, flags, format, width, height, depth, pitch, slice, host,
                                 result);
  });
}

cl_int clRetainMemObject(cl_mem buffer) {
  recorder().retained(buffer);
  return REAL(clRetainMemObject)(buffer);
}

cl_int clReleaseMemObject(cl_mem buffer) {
  recorder().released(buffer);
  return REAL(clReleaseMemObject)(buffer);
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, std::size_t size, cl_uint alignment) {
  if (recorder().fails(__func__, Fault::allocation)) return nullptr;
  void* memory = REAL(clSVMAlloc)(context, flags, size, alignment);
  recorder().acquired(memory, size, __func__);
  return memory;
}

void clSVMFree(cl_context context, void* memory) {
  recorder().released(memory);
  REAL(clSVMFree)(context, memory);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointers,
                        void (*release)(cl_command_queue, cl_uint, void**, void*), void* data,
                        cl_uint waits, const cl_event* list, cl_event* event) {
  for (const void* memory : std::span(pointers, pointers != nullptr ? count : 0))
    recorder().released(memory);
  return REAL(clEnqueueSVMFree)(queue, count, pointers, release, data, waits, list, event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, std::size_t offset, std::size_t size, cl_uint waits,
                         const cl_event* list, cl_event* event, cl_int* status) {
  return map_memory(__func__, {queue, waits, list, event}, status,
                    [&](cl_event* made, cl_int* result) {
                      return REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size,
                                                      waits, list, made, result);
                    });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const std::size_t* origin, const std::size_t* region, std::size_t* pitch,
                        std::size_t* slice, cl_uint waits, const cl_event* list, cl_event* event,
                        cl_int* status) {
  return map_memory(__func__, {queue, waits, list, event}, status,
                    [&](cl_event* made, cl_int* result) {
                      return REAL(clEnqueueMapImage)(queue, image, blocking, flags, origin, region,
                                                     pitch, slice, waits, list, made, result);
                    });
}

// Every such command takes a queue, then its own parameters, and then the events.
#define UNPACK(...) __VA_ARGS__
#define WRAP_COPY(name, blocks, parameters, arguments)                                        \
  cl_int name(cl_command_queue queue, UNPACK parameters, cl_uint waits, const cl_event* list, \
              cl_event* event) {                                                              \
    return transfer(#name, blocks, {queue, waits, list, event}, [&](cl_event* made) {         \
      return REAL(name)(queue, UNPACK arguments, waits, list, made);                          \
    });                                                                                       \
  }

WRAP_COPY(clEnqueueWriteBuffer, blocking,
          (cl_mem to, cl_bool blocking, std::size_t offset, std::size_t size, const void* host),
          (to, blocking, offset, size, host))
WRAP_COPY(clEnqueueWriteBufferRect, blocking,
          (cl_mem to, cl_bool blocking, const std::size_t* origin, const std::size_t* host_origin,
           const std::size_t* region, std::size_t pitch, std::size_t slice, std::size_t other_pitch,
           std::size_t other_slice, const void* host),
          (to, blocking, origin, host_origin, region, pitch, slice, other_pitch, other_slice, host))
WRAP_COPY(clEnqueueWriteImage, blocking,
          (cl_mem to, cl_bool blocking, const std::size_t* origin, const std::size_t* region,
           std::size_t pitch, std::size_t slice, const void* host),
          (to, blocking, origin, region, pitch, slice, host))
WRAP_COPY(clEnqueueSVMMemcpy, blocking,
          (cl_bool blocking, void* to, const void* from, std::size_t size),
          (blocking, to, from, size))
WRAP_COPY(clEnqueueSVMMap, blocking,
          (cl_bool blocking, cl_map_flags flags, void* memory, std::size_t size),
          (blocking, flags, memory, size))

// NVIDIA reports a fault in a read even if the read is not a blocking one.
WRAP_COPY(clEnqueueReadBuffer, CL_TRUE,
          (cl_mem from, cl_bool blocking, std::size_t offset, std::size_t size, void* host),
          (from, blocking, offset, size, host))
WRAP_COPY(clEnqueueReadBufferRect, CL_TRUE,
          (cl_mem from, cl_bool blocking, const std::size_t* origin, const std::size_t* host_origin,
           const std::size_t* region, std::size_t pitch, std::size_t slice, std::size_t other_pitch,
           std::size_t other_slice, void* host),
          (from, blocking, origin, host_origin, region, pitch, slice, other_pitch, other_slice,
           host))
WRAP_COPY(clEnqueueReadImage, CL_TRUE,
          (cl_mem from, cl_bool blocking, const std::size_t* origin, const std::size_t* region,
           std::size_t pitch, std::size_t slice, void* host),
          (from, blocking, origin, region, pitch, slice, host))

WRAP_COPY(clEnqueueCopyBuffer, CL_FALSE,
          (cl_mem from, cl_mem to, std::size_t from_offset, std::size_t to_offset,
           std::size_t size),
          (from, to, from_offset, to_offset, size))
WRAP_COPY(clEnqueueCopyBufferRect, CL_FALSE,
          (cl_mem from, cl_mem to, const std::size_t* from_origin, const std::size_t* to_origin,
           const std::size_t* region, std::size_t pitch, std::size_t slice, std::size_t other_pitch,
           std::size_t other_slice),
          (from, to, from_origin, to_origin, region, pitch, slice, other_pitch, other_slice))
WRAP_COPY(clEnqueueCopyImage, CL_FALSE,
          (cl_mem from, cl_mem to, const std::size_t* from_origin, const std::size_t* to_origin,
           const std::size_t* region),
          (from, to, from_origin, to_origin, region))
WRAP_COPY(clEnqueueCopyImageToBuffer, CL_FALSE,
          (cl_mem from, cl_mem to, const std::size_t* origin, const std::size_t* region,
           std::size_t offset),
          (from, to, origin, region, offset))
WRAP_COPY(clEnqueueCopyBufferToImage, CL_FALSE,
          (cl_mem from, cl_mem to, std::size_t offset, const std::size_t* origin,
           const std::size_t* region),
          (from, to, offset, origin, region))
WRAP_COPY(clEnqueueFillBuffer, CL_FALSE,
          (cl_mem to, const void* pattern, std::size_t pattern_size, std::size_t offset,
           std::size_t size),
          (to, pattern, pattern_size, offset, size))
WRAP_COPY(clEnqueueFillImage, CL_FALSE,
          (cl_mem to, const void* colour, const std::size_t* origin, const std::size_t* region),
          (to, colour, origin, region))
WRAP_COPY(clEnqueueSVMMemFill, CL_FALSE,
          (void* to, const void* pattern, std::size_t pattern_size, std::size_t size),
          (to, pattern, pattern_size, size))
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace gpulab::interposer::opencl
