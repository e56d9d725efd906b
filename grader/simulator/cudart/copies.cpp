// The calls that copy and fill memory.
#include <algorithm>
#include <cstring>

#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

using machine::address_of;
using machine::Region;

// NOLINTNEXTLINE(performance-enum-size): it is passed as a cudaMemcpyKind.
enum class Direction : int { host_to_host, to_device, to_host, within_device, inferred };

// The source or the destination of a copy of one, two or three dimensions.
struct End {
  U64 address = 0;
  U64 pitch = 0;
  U64 slice_pitch = 0;

  [[nodiscard]] U64 row(U64 index, const Extent& extent) const {
    return address + (index / extent.height * slice_pitch) + (index % extent.height * pitch);
  }
  [[nodiscard]] U64 span(const Extent& extent) const {
    return row((extent.height * extent.depth) - 1, extent) - address + extent.width;
  }
};

struct Copy {
  const char* call;
  End to;
  End from;
  Extent extent;
  Direction direction;
};

bool is_empty(const Extent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

bool is_on_device(const Region* region) {
  return region != nullptr && region->about.space != Space::pinned;
}

// With unified addressing, a device pointer is accepted in place of a host pointer, but not the
// other way round.
bool check_end(Runtime& state, const char* call, const End& end, const Extent& extent,
               bool on_device) {
  const Region* region = state.memory().find(end.address);
  const bool is_valid = region != nullptr ? region->holds(end.address, end.span(extent))
                                          : !on_device && end.address != 0 &&
                                                !state.memory().is_device_address(end.address);
  if (!is_valid) report_bad_pointer(state, call, end.address, end.span(extent));
  return is_valid;
}

// A buffer that is about to be overwritten need not be poisoned first.
Region* target_at(Runtime& state, U64 address, const Extent& extent) {
  Region* region = state.memory().find(address);
  if (region != nullptr) state.memory().prepare(*region, extent.width != region->size_bytes);
  return region;
}

void note_undefined(Runtime& state, const char* call, const Region& from, U64 offset, U64 size) {
  if (!state.settings().checks || from.undefined_bytes == 0 || from.host_can_write()) return;
  const U8* marks = from.marks + offset;
  const U8* found = std::find_if(marks, marks + size, [](U8 mark) { return mark != 0; });
  if (found == marks + size) return;
  state.report(call, {.kind = DefectKind::undefined_copied,
                      .buffer = from.about,
                      .offset = found - from.marks,
                      .size_bytes = size - static_cast<U64>(std::count(marks, marks + size, 0))});
}

// The source or the destination may have been freed while the copy was in the queue.
void perform(Runtime& state, const Copy& copy) {
  if (!check_end(state, copy.call, copy.to, copy.extent, false) ||
      !check_end(state, copy.call, copy.from, copy.extent, false)) {
    return;
  }
  Region* from = state.memory().find(copy.from.address);
  if (from != nullptr) state.memory().prepare(*from);
  Region* to = target_at(state, copy.to.address, copy.extent);
  const U64 size = copy.extent.width;
  const U64 rows = copy.extent.height * copy.extent.depth;
  for (U64 row = 0; row < rows; ++row) {
    const U64 target = copy.to.row(row, copy.extent);
    const U64 source = copy.from.row(row, copy.extent);
    if (from != nullptr && !is_on_device(to)) {
      note_undefined(state, copy.call, *from, source - from->base, size);
    }
    if (to != nullptr && from != nullptr) {
      copy_between(*to, target - to->base, *from, source - from->base, size);
      continue;
    }
    std::memmove(
        to != nullptr ? to->bytes + (target - to->base) : machine::pointer_to(target),
        from != nullptr ? from->bytes + (source - from->base) : machine::pointer_to(source), size);
    if (to != nullptr) to->define(target - to->base, size);
  }

  protocol::Profile& profile = state.profile;
  if (is_on_device(to) != is_on_device(from)) ++profile.copies;
  if (is_on_device(to)) {
    (is_on_device(from) ? profile.bytes_within_device : profile.bytes_to_device) += size * rows;
  }
  if (!is_on_device(to) && is_on_device(from)) profile.bytes_to_host += size * rows;
}

// A copy on a stream is queued only if both ends are the device's or pinned.
Error start_copy(Runtime& state, const Copy& copy, std::optional<Handle> stream) {
  using enum Direction;
  if (copy.direction < host_to_host || copy.direction > inferred) return Error::invalid_direction;
  if (!state.has_stream(stream.value_or(0))) return Error::invalid_handle;
  if (is_empty(copy.extent)) return Error::success;
  if (copy.extent.width > std::min(copy.to.pitch, copy.from.pitch)) return Error::invalid_pitch;
  const bool to_is_pageable = state.memory().find(copy.to.address) == nullptr;
  if (!stream || to_is_pageable) {
    if (const Error error = state.wait(); error != Error::success) return error;
  }
  if (!check_end(state, copy.call, copy.to, copy.extent,
                 copy.direction == to_device || copy.direction == within_device) ||
      !check_end(state, copy.call, copy.from, copy.extent,
                 copy.direction == to_host || copy.direction == within_device)) {
    return Error::invalid_value;
  }
  state.enqueue([&state, copy] { perform(state, copy); });
  if (!stream || to_is_pageable || state.memory().find(copy.from.address) == nullptr) state.drain();
  return Error::success;
}

Error copy_rows(const char* call, End to, End from, Extent extent, Direction direction,
                std::optional<Handle> stream = {}) {
  return serve([&](Runtime& state) {
    return start_copy(state, {call, to, from, extent, direction}, stream);
  });
}

Error copy_bytes(const char* call, const void* to, const void* from, U64 size, Direction direction,
                 std::optional<Handle> stream = {}) {
  return copy_rows(call, {address_of(to), size}, {address_of(from), size}, {size, 1, 1}, direction,
                   stream);
}

const Region* variable_of(Runtime& state, const void* shadow) {
  const auto found = state.variables.find(shadow);
  if (found == state.variables.end()) return nullptr;
  const Symbol& symbol = found->second;
  return state.memory().find(
      state.machine().program().address_of(symbol.binary->image(), nullptr, symbol.name));
}

// `way` says whether the variable is the source or the destination.
Error copy_variable(const char* call, Direction way, const void* shadow, U64 offset,
                    const void* other, U64 size, Direction direction,
                    std::optional<Handle> stream = {}) {
  return serve([&](Runtime& state) {
    const Region* variable = variable_of(state, shadow);
    if (variable == nullptr) return Error::invalid_symbol;
    if (direction != way && direction < Direction::within_device) return Error::invalid_direction;
    Copy copy{
        call, {variable->base + offset, size}, {address_of(other), size}, {size, 1, 1}, direction};
    if (way == Direction::to_host) std::swap(copy.to, copy.from);
    return start_copy(state, copy, stream);
  });
}

struct Copy3d {
  struct Side {
    const void* array;
    Extent position;
    PitchedPointer pitched;

    [[nodiscard]] End end() const {
      const U64 slice = pitched.pitch * pitched.height;
      return {address_of(pitched.pointer) + position.width + (position.height * pitched.pitch) +
                  (position.depth * slice),
              pitched.pitch, slice};
    }
  };
  Side from;
  Side to;
  Extent extent;
  Direction direction;
};

Error fill(const char* call, End to, int value, Extent extent, std::optional<Handle> stream = {}) {
  return serve([&](Runtime& state) {
    if (!state.has_stream(stream.value_or(0))) return Error::invalid_handle;
    if (is_empty(extent)) return Error::success;
    if (extent.width > to.pitch || !check_end(state, call, to, extent, true)) {
      return Error::invalid_value;
    }
    state.enqueue([&state, call, to, value, extent] {
      if (!check_end(state, call, to, extent, true)) return;
      Region& region = *target_at(state, to.address, extent);
      for (U64 row = 0; row < extent.height * extent.depth; ++row) {
        std::memset(region.bytes + (to.row(row, extent) - region.base), value, extent.width);
        region.define(to.row(row, extent) - region.base, extent.width);
        state.profile.bytes_within_device += extent.width;
      }
    });
    if (!stream && state.memory().find(to.address)->host_can_write()) state.drain();
    return Error::success;
  });
}

}  // namespace

EXPORT Error cudaMemcpy(void* to, const void* from, std::size_t size, Direction direction) {
  return copy_bytes("cudaMemcpy", to, from, size, direction);
}
EXPORT_PTDS(cudaMemcpy)

EXPORT Error cudaMemcpyAsync(void* to, const void* from, std::size_t size, Direction direction,
                             Handle stream) {
  return copy_bytes("cudaMemcpyAsync", to, from, size, direction, stream);
}
EXPORT_PTSZ(cudaMemcpyAsync)

EXPORT Error cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                          std::size_t width, std::size_t height, Direction direction) {
  return copy_rows("cudaMemcpy2D", {address_of(to), to_pitch}, {address_of(from), from_pitch},
                   {width, height, 1}, direction);
}
EXPORT_PTDS(cudaMemcpy2D)

EXPORT Error cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                               std::size_t from_pitch, std::size_t width, std::size_t height,
                               Direction direction, Handle stream) {
  return copy_rows("cudaMemcpy2DAsync", {address_of(to), to_pitch}, {address_of(from), from_pitch},
                   {width, height, 1}, direction, stream);
}
EXPORT_PTSZ(cudaMemcpy2DAsync)

EXPORT Error cudaMemcpy3D(const Copy3d* copy) {
  return copy_rows("cudaMemcpy3D", copy->to.end(), copy->from.end(), copy->extent, copy->direction);
}
EXPORT_PTDS(cudaMemcpy3D)

EXPORT Error cudaMemcpy3DAsync(const Copy3d* copy, Handle stream) {
  return copy_rows("cudaMemcpy3DAsync", copy->to.end(), copy->from.end(), copy->extent,
                   copy->direction, stream);
}
EXPORT_PTSZ(cudaMemcpy3DAsync)

EXPORT Error cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t size,
                                std::size_t offset, Direction direction) {
  return copy_variable("cudaMemcpyToSymbol", Direction::to_device, symbol, offset, from, size,
                       direction);
}
EXPORT_PTDS(cudaMemcpyToSymbol)

EXPORT Error cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t size,
                                     std::size_t offset, Direction direction, Handle stream) {
  return copy_variable("cudaMemcpyToSymbolAsync", Direction::to_device, symbol, offset, from, size,
                       direction, stream);
}
EXPORT_PTSZ(cudaMemcpyToSymbolAsync)

EXPORT Error cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t size,
                                  std::size_t offset, Direction direction) {
  return copy_variable("cudaMemcpyFromSymbol", Direction::to_host, symbol, offset, to, size,
                       direction);
}
EXPORT_PTDS(cudaMemcpyFromSymbol)

EXPORT Error cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t size,
                                       std::size_t offset, Direction direction, Handle stream) {
  return copy_variable("cudaMemcpyFromSymbolAsync", Direction::to_host, symbol, offset, to, size,
                       direction, stream);
}
EXPORT_PTSZ(cudaMemcpyFromSymbolAsync)

EXPORT Error cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return serve([&](Runtime& state) {
    const Region* variable = variable_of(state, symbol);
    return variable != nullptr ? give(pointer, machine::pointer_to(variable->base))
                               : Error::invalid_symbol;
  });
}

EXPORT Error cudaGetSymbolSize(std::size_t* size, const void* symbol) {
  return serve([&](Runtime& state) {
    const Region* variable = variable_of(state, symbol);
    return variable != nullptr ? give(size, variable->size_bytes) : Error::invalid_symbol;
  });
}

EXPORT Error cudaMemset(void* to, int value, std::size_t size) {
  return fill("cudaMemset", {address_of(to), size}, value, {size, 1, 1});
}
EXPORT_PTDS(cudaMemset)

EXPORT Error cudaMemsetAsync(void* to, int value, std::size_t size, Handle stream) {
  return fill("cudaMemsetAsync", {address_of(to), size}, value, {size, 1, 1}, stream);
}
EXPORT_PTSZ(cudaMemsetAsync)

EXPORT Error cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width,
                          std::size_t height) {
  return fill("cudaMemset2D", {address_of(to), pitch}, value, {width, height, 1});
}
EXPORT_PTDS(cudaMemset2D)

EXPORT Error cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width,
                               std::size_t height, Handle stream) {
  return fill("cudaMemset2DAsync", {address_of(to), pitch}, value, {width, height, 1}, stream);
}
EXPORT_PTSZ(cudaMemset2DAsync)

EXPORT Error cudaMemset3D(PitchedPointer to, int value, Extent extent) {
  return fill("cudaMemset3D", {address_of(to.pointer), to.pitch, to.pitch * to.height}, value,
              extent);
}
EXPORT_PTDS(cudaMemset3D)

}  // namespace gpulab::cudart
