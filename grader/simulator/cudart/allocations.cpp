// The calls that allocate, release and describe memory.
#include "callstack/callstack.hpp"
#include "simulator/cudart/host_faults.hpp"
#include "simulator/cudart/operations.hpp"

namespace gpulab::cudart {
namespace {

using machine::address_of;
using machine::Region;

constexpr std::size_t pitch_bytes = 512;

Error reserve(Runtime& state, Space space, void** pointer, std::size_t size_bytes) {
  if (pointer == nullptr) return Error::invalid_value;
  if (size_bytes == 0) return Error::success;
  if (size_bytes > device_memory_bytes - state.allocated_bytes) {
    state.start(state.queue().everything());  // Queued work may free some memory.
  }
  if (size_bytes > device_memory_bytes - state.allocated_bytes) return Error::memory_allocation;
  watch_host_faults();
  state.allocated_bytes += size_bytes;
  ++state.profile.allocations;
  std::vector<U64>& by_bits = state.profile.allocations_by_bits;
  const auto bits = static_cast<std::size_t>(std::bit_width(size_bytes));
  by_bits.resize(std::max(by_bits.size(), bits + 1));
  ++by_bits[bits];
  return give(
      pointer,
      machine::pointer_to(
          state.memory().allocate({space, {}, size_bytes, callstack::program_stack()}).base));
}

Error allocate_rows(Runtime& state, void** pointer, std::size_t* pitch, std::size_t width,
                    std::size_t rows) {
  if (width > device_memory_bytes || rows > device_memory_bytes) return Error::memory_allocation;
  if (give(pitch, (width + pitch_bytes - 1) / pitch_bytes * pitch_bytes) != Error::success) {
    return Error::invalid_value;
  }
  std::size_t size_bytes = 0;
  if (__builtin_mul_overflow(*pitch, rows, &size_bytes)) return Error::memory_allocation;
  return allocate(state, Space::global, pointer, size_bytes);
}

// The pointer is null after any failure, a faulted context's too.
template <typename Work>
Error serve_allocation(void** pointer, const Work& work) {
  if (has_device()) give(pointer, nullptr);
  return serve(work);
}

// Null, after a report if one is due, unless `pointer` is the start of an allocation that `call`
// frees.
Region* allocation_at(Runtime& state, const char* call, const void* pointer, Space space) {
  Region* region = state.memory().find(address_of(pointer));
  if (region == nullptr) {
    // Freeing in a destructor that runs after cudaDeviceReset fails too, and that does no harm.
    const Region* gone = state.memory().nearest(address_of(pointer));
    if (gone == nullptr || !gone->released || gone->about.released_at != state.last_reset) {
      report_bad_pointer(state, call, address_of(pointer), 0);
    }
    return nullptr;
  }
  const bool fits = region->base == address_of(pointer) && region->about.name.empty() &&
                    state.memory().is_device_address(region->base) &&
                    region->about.space != Space::heap &&
                    (region->about.space == Space::pinned) == (space == Space::pinned);
  return fits ? region : nullptr;
}

void release(Runtime& state, const char* call, Region& region) {
  if (region.released) {
    report_bad_pointer(state, call, region.base, 0);
    return;
  }
  state.queue().note(region.base, region.size_bytes, checkers::Touch::write);
  if (!state.graph_allocations.contains(region.base)) {
    state.allocated_bytes -= region.size_bytes;
    state.memory().release(region, state.place());
  } else if (region.bytes != nullptr) {
    region.fill_with_poison(state.memory().poison());
  }
}

// Advice on where managed memory should be changes nothing here.
Error accept_hint(const void* pointer) {
  return serve([&](Runtime& state) {
    const Region* region = state.memory().find(address_of(pointer));
    return region != nullptr && region->about.space == Space::managed ? Error::success
                                                                      : Error::invalid_value;
  });
}

struct PointerAttributes {
  int type;
  int device;
  const void* device_pointer;
  const void* host_pointer;
};

}  // namespace

Error allocate(Runtime& state, Space space, void** pointer, std::size_t size_bytes) {
  const Error error = check_unsafe_call(state);
  return error == Error::success ? reserve(state, space, pointer, size_bytes) : error;
}

Error allocate_for_graph(Runtime& state, void** pointer, std::size_t size_bytes) {
  const Error error = reserve(state, Space::global, pointer, size_bytes);
  if (error == Error::success && size_bytes != 0)
    state.graph_allocations.insert(address_of(*pointer));
  return error;
}

Error make_release(Runtime& state, const char* call, const void* pointer, Operation& made) {
  Region* region = allocation_at(state, call, pointer, Space::global);
  if (region == nullptr) return Error::invalid_value;
  made = state.operation(call, {}, [&state, call, region] { release(state, call, *region); });
  return Error::success;
}

Error wait_and_release(Runtime& state, const char* call, const void* pointer, Space space) {
  Error error = pointer != nullptr ? check_unsafe_call(state) : Error::success;
  if (error == Error::success) error = state.wait_for_device();
  if (error != Error::success || pointer == nullptr) return error;
  Region* region = allocation_at(state, call, pointer, space);
  if (region != nullptr) release(state, call, *region);
  return region != nullptr ? Error::success : Error::invalid_value;
}

EXPORT Error cudaMalloc(void** pointer, std::size_t size) {
  return serve_allocation(
      pointer, [&](Runtime& state) { return allocate(state, Space::global, pointer, size); });
}

EXPORT Error cudaMallocAsync(void** pointer, std::size_t size, Handle handle) {
  return serve_allocation(pointer, [&](Runtime& state) {
    Stream* stream = state.stream(handle);
    if (stream == nullptr) return Error::invalid_handle;
    if (!stream->capture) return reserve(state, Space::global, pointer, size);
    const Error error = submit(state, *stream, NodeType::allocation, {});
    return error == Error::success ? allocate_for_graph(state, pointer, size) : error;
  });
}
EXPORT_PTSZ(cudaMallocAsync)

// There is one pool, and it keeps nothing back, so its settings change nothing.
EXPORT Error cudaDeviceGetDefaultMemPool(Handle* pool) {
  return serve([&](Runtime&) { return give(pool, 1); });
}
EXPORT_AS(cudaDeviceGetDefaultMemPool, cudaDeviceGetMemPool)

EXPORT Error cudaMemPoolSetAttribute(Handle pool) {
  return serve([&](Runtime&) { return pool == 1 ? Error::success : Error::invalid_value; });
}
EXPORT_AS(cudaMemPoolSetAttribute, cudaMemPoolTrimTo)

EXPORT Error cudaMallocManaged(void** pointer, std::size_t size, unsigned flags) {
  return serve_allocation(pointer, [&](Runtime& state) {
    return flags == 1 || flags == 2 ? allocate(state, Space::managed, pointer, size)
                                    : Error::invalid_value;
  });
}

EXPORT Error cudaMallocHost(void** pointer, std::size_t size) {
  return serve_allocation(
      pointer, [&](Runtime& state) { return allocate(state, Space::pinned, pointer, size); });
}

EXPORT Error cudaHostAlloc(void** pointer, std::size_t size, unsigned flags) {
  return serve_allocation(pointer, [&](Runtime& state) {
    return flags <= 7 ? allocate(state, Space::pinned, pointer, size) : Error::invalid_value;
  });
}

EXPORT Error cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width,
                             std::size_t height) {
  return serve_allocation(
      pointer, [&](Runtime& state) { return allocate_rows(state, pointer, pitch, width, height); });
}

EXPORT Error cudaMalloc3D(PitchedPointer* made, Extent extent) {
  return serve([&](Runtime& state) {
    if (give(made, {nullptr, 0, extent.width, extent.height}) != Error::success) {
      return Error::invalid_value;
    }
    return allocate_rows(state, &made->pointer, &made->pitch, extent.width,
                         extent.height * extent.depth);
  });
}

EXPORT Error cudaFree(void* pointer) {
  return serve(
      [&](Runtime& state) { return wait_and_release(state, "cudaFree", pointer, Space::global); });
}

EXPORT Error cudaFreeHost(void* pointer) {
  return serve([&](Runtime& state) {
    return wait_and_release(state, "cudaFreeHost", pointer, Space::pinned);
  });
}

EXPORT Error cudaFreeAsync(void* pointer, Handle handle) {
  return with_stream(handle, [&](Runtime& state, Stream& stream) {
    if (pointer == nullptr) return Error::success;
    Operation operation;
    const Error error = make_release(state, "cudaFreeAsync", pointer, operation);
    return error == Error::success ? submit(state, stream, NodeType::release, std::move(operation))
                                   : error;
  });
}
EXPORT_PTSZ(cudaFreeAsync)

EXPORT Error cudaHostRegister(void* pointer, std::size_t size, unsigned /*flags*/) {
  return serve([&](Runtime& state) {
    const U64 start = address_of(pointer);
    if (size == 0 || state.memory().is_device_address(start) || !machine::is_host_address(start)) {
      return Error::invalid_value;
    }
    for (const Region* region : state.memory().live_regions()) {
      if (region->base < start + size && start < region->base + region->size_bytes) {
        return Error::already_registered;
      }
    }
    if (size > machine::Memory::largest_buffer_bytes) {
      throw ptx::Unsupported("pinning more than 2 GiB at once");
    }
    state.memory().adopt({Space::pinned, {}, size, callstack::program_stack()},
                         static_cast<U8*>(pointer));
    return Error::success;
  });
}

EXPORT Error cudaHostUnregister(void* pointer) {
  return serve([&](Runtime& state) {
    Region* region = state.memory().find(address_of(pointer));
    if (region == nullptr || region->base != address_of(pointer)) return Error::not_registered;
    if (state.memory().is_device_address(region->base)) return Error::invalid_value;
    state.finish(state.queue().everything());
    state.memory().release(*region, {});
    return Error::success;
  });
}

EXPORT Error cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned /*flags*/) {
  return serve([&](Runtime& state) {
    const Region* region = state.memory().find(address_of(pointer));
    return region != nullptr && region->host_can_write() ? give(device_pointer, pointer)
                                                         : Error::invalid_value;
  });
}

EXPORT Error cudaPointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
  return serve(Need::device, [&](Runtime& state) {
    enum : U8 { unregistered, host, device, managed };
    const Region* region = state.memory().find(address_of(pointer));
    if (region == nullptr) return give(attributes, {unregistered, -2, nullptr, pointer});
    const Space space = region->about.space;
    return give(attributes, {space == Space::pinned    ? host
                             : space == Space::managed ? managed
                                                       : device,
                             0, pointer, region->host_can_write() ? pointer : nullptr});
  });
}

EXPORT Error cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return serve([&](Runtime& state) {
    give(free, device_memory_bytes - state.allocated_bytes);
    give(total, device_memory_bytes);
    return Error::success;
  });
}

EXPORT Error cudaMemAdvise(const void* pointer) { return accept_hint(pointer); }
EXPORT_AS(cudaMemAdvise, cudaMemAdvise_v2)
EXPORT_AS(cudaMemAdvise, cudaMemPrefetchAsync)
EXPORT_AS(cudaMemAdvise, cudaMemPrefetchAsync_ptsz)
EXPORT_AS(cudaMemAdvise, cudaMemPrefetchAsync_v2)
EXPORT_AS(cudaMemAdvise, cudaMemPrefetchAsync_v2_ptsz)

EXPORT Error cudaStreamAttachMemAsync(Handle /*stream*/, const void* pointer) {
  return accept_hint(pointer);
}
EXPORT_PTSZ(cudaStreamAttachMemAsync)

}  // namespace gpulab::cudart
