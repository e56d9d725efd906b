// The calls that allocate, release and describe memory.
#include "callstack/callstack.hpp"
#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

using machine::address_of;
using machine::Region;

constexpr std::size_t pitch_bytes = 512;

Error allocate(Runtime& state, Space space, void** pointer, std::size_t size_bytes) {
  if (pointer == nullptr) return Error::invalid_value;
  if (size_bytes == 0) return Error::success;
  if (size_bytes > device_memory_bytes - state.allocated_bytes) {
    state.drain();  // Queued work may free some memory.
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

enum class Side : bool { device, host };

Error release(Runtime& state, const char* call, const void* pointer, Side side) {
  if (pointer == nullptr) return Error::success;
  Region* region = state.memory().find(address_of(pointer));
  if (region == nullptr) {
    // Freeing in a destructor that runs after cudaDeviceReset fails too, and that does no harm.
    const Region* gone = state.memory().nearest(address_of(pointer));
    if (gone == nullptr || !gone->released || gone->about.released_at != state.last_reset) {
      report_bad_pointer(state, call, address_of(pointer), 0);
    }
    return Error::invalid_value;
  }
  if (region->base != address_of(pointer) || !region->about.name.empty() ||
      !state.memory().is_device_address(region->base) || region->about.space == Space::heap ||
      (region->about.space == Space::pinned) != (side == Side::host)) {
    return Error::invalid_value;
  }
  // The work that is queued before it may still need the memory.
  state.enqueue([&state, call, region, here = callstack::program_stack()] {
    if (region->released) report_bad_pointer(state, call, region->base, 0);
    state.allocated_bytes -= region->size_bytes;
    if (!region->released) state.memory().release(*region, here);
  });
  return Error::success;
}

Error wait_and_release(const char* call, const void* pointer, Side side) {
  return serve([&](Runtime& state) {
    Error error = state.wait();
    if (error == Error::success) error = release(state, call, pointer, side);
    state.drain();
    return error;
  });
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

EXPORT Error cudaMalloc(void** pointer, std::size_t size) {
  return serve_allocation(
      pointer, [&](Runtime& state) { return allocate(state, Space::global, pointer, size); });
}

EXPORT Error cudaMallocAsync(void** pointer, std::size_t size, Handle stream) {
  return serve_allocation(pointer, [&](Runtime& state) {
    return state.has_stream(stream) ? allocate(state, Space::global, pointer, size)
                                    : Error::invalid_handle;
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

EXPORT Error cudaFree(void* pointer) { return wait_and_release("cudaFree", pointer, Side::device); }

EXPORT Error cudaFreeHost(void* pointer) {
  return wait_and_release("cudaFreeHost", pointer, Side::host);
}

EXPORT Error cudaFreeAsync(void* pointer, Handle stream) {
  return serve([&](Runtime& state) {
    return state.has_stream(stream) ? release(state, "cudaFreeAsync", pointer, Side::device)
                                    : Error::invalid_handle;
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
    state.drain();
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
