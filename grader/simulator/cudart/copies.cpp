// The calls that copy and fill memory.
#include <algorithm>
#include <cstring>

#include "simulator/cudart/operations.hpp"
#include "simulator/cudart/unwritten_host.hpp"

namespace gpulab::cudart {
namespace {

using machine::address_of;
using machine::Region;

using checkers::Touch;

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

// A buffer that is about to be overwritten need not be poisoned first, unless its old bytes are
// compared with the new.
Region* target_at(Runtime& state, U64 address, const Extent& extent) {
  Region* region = state.memory().find(address);
  if (region != nullptr)
    state.memory().prepare(*region,
                           extent.width != region->size_bytes || state.queue().is_recording());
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

// Either region is null if that end is pageable memory.
void copy_row(Runtime& state, Region* to, U64 target, const Region* from, Span source) {
  const U64 size = source.size_bytes;
  U8* const to_bytes =
      to != nullptr ? to->bytes + (target - to->base) : machine::pointer_to(target);
  const U8* const from_bytes = from != nullptr ? from->bytes + (source.address - from->base)
                                               : machine::pointer_to(source.address);
  if (from != nullptr) state.queue().note(source.address, size, Touch::read);
  if (to != nullptr && state.queue().is_recording()) {
    state.queue().note(
        target, size, std::memcmp(to_bytes, from_bytes, size) == 0 ? Touch::rewrite : Touch::write);
  }
  if (to != nullptr && from != nullptr && !from->host_can_write()) {
    copy_between(*to, target - to->base, *from, source.address - from->base, size);
    return;
  }
  std::memmove(to_bytes, from_bytes, size);
  if (to == nullptr) return;
  to->define(target - to->base, size);
  mark_unwritten_upload(state, *to, target - to->base, source);
}

// The source or the destination may have been freed while the copy was in the queue.
void perform_copy(Runtime& state, const Copy& copy) {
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
    const U64 source = copy.from.row(row, copy.extent);
    if (from != nullptr && !is_on_device(to))
      note_undefined(state, copy.call, *from, source - from->base, size);
    copy_row(state, to, copy.to.row(row, copy.extent), from, {source, size});
  }

  protocol::Profile& profile = state.profile;
  if (is_on_device(to) != is_on_device(from)) ++profile.copies;
  if (is_on_device(to)) {
    (is_on_device(from) ? profile.bytes_within_device : profile.bytes_to_device) += size * rows;
  }
  if (!is_on_device(to) && is_on_device(from)) profile.bytes_to_host += size * rows;
}

// As NVIDIA's "API synchronization behavior" says, with one exception. A cudaMemcpy from pageable
// memory may return just before its last bytes land, and here it counts as finished.
Then host_behaviour(Runtime& state, const Copy& copy, bool is_asynchronous) {
  const Region* to = state.memory().find(copy.to.address);
  const Region* from = state.memory().find(copy.from.address);
  if (to == nullptr || (!is_on_device(to) && !is_on_device(from))) return Then::waits;
  if (is_asynchronous) return from == nullptr ? Then::starts_it : Then::returns;
  return from == nullptr || from->host_can_write() || to->host_can_write() ? Then::waits
                                                                           : Then::returns;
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

Error copy_box(const char* call, const Copy3d* given, std::optional<Handle> stream = {}) {
  return serve([&](Runtime& state) {
    Copy copy{};
    const Error error = resolve_copy(state, call, given, copy);
    return error == Error::success ? start_copy(state, copy, stream) : error;
  });
}

void perform_fill(Runtime& state, const Fill& fill) {
  const Extent& extent = fill.extent;
  if (!check_end(state, fill.call, fill.to, extent, true)) return;
  Region& region = *target_at(state, fill.to.address, extent);
  for (U64 row = 0; row < extent.height * extent.depth; ++row) {
    const U64 offset = fill.to.row(row, extent) - region.base;
    bool changes = false;
    for (U64 at = 0; at < extent.width; ++at) {
      const auto byte = static_cast<U8>(fill.value >> (8 * (at & (fill.value_bytes - 1))));
      changes |= std::exchange(region.bytes[offset + at], byte) != byte;
    }
    region.define(offset, extent.width);
    state.queue().note(region.base + offset, extent.width, changes ? Touch::write : Touch::rewrite);
    state.profile.bytes_within_device += extent.width;
  }
}

// With no stream, the call waits only if the host can see the memory.
Error fill(const char* call, End to, int value, Extent extent, std::optional<Handle> handle = {}) {
  return with_stream(handle.value_or(0), [&](Runtime& state, Stream& stream) {
    Operation operation;
    const Error error = make_fill(state, {call, to, static_cast<U32>(value), extent}, operation);
    if (error != Error::success || is_empty(extent)) return error;
    const bool waits = !handle && state.memory().find(to.address)->host_can_write();
    return submit(state, stream, NodeType::fill, std::move(operation),
                  waits ? Then::waits : Then::returns);
  });
}

}  // namespace

Error make_copy(Runtime& state, const Copy& copy, Operation& made) {
  using enum Direction;
  if (copy.direction < host_to_host || copy.direction > inferred) return Error::invalid_direction;
  if (is_empty(copy.extent)) return Error::success;
  const bool has_rows = copy.extent.height * copy.extent.depth > 1;
  const U64 pitch = std::min(copy.to.pitch, copy.from.pitch);
  if (copy.extent.width > pitch && (has_rows || pitch != 0)) return Error::invalid_pitch;
  if (!check_end(state, copy.call, copy.to, copy.extent,
                 copy.direction == to_device || copy.direction == within_device) ||
      !check_end(state, copy.call, copy.from, copy.extent,
                 copy.direction == to_host || copy.direction == within_device)) {
    return Error::invalid_value;
  }
  made = state.operation(copy.call,
                         {{copy.to.address, copy.to.span(copy.extent)},
                          {copy.from.address, copy.from.span(copy.extent)}},
                         [&state, copy] { perform_copy(state, copy); });
  return Error::success;
}

Error start_copy(Runtime& state, const Copy& copy, std::optional<Handle> stream) {
  Stream* queue = state.stream(stream.value_or(0));
  if (queue == nullptr) return Error::invalid_handle;
  const Then then = host_behaviour(state, copy, stream.has_value());
  if (then == Then::returns && stream) state.copying_streams.insert(queue);
  // A kernel's fault comes before any fault of the copy's own.
  if (then == Then::waits && !is_empty(copy.extent) && !(stream && queue->capture)) {
    if (const Error error = wait_for_stream(state, *queue); error != Error::success) return error;
  }
  Operation operation;
  const Error error = make_copy(state, copy, operation);
  if (error != Error::success || is_empty(copy.extent)) return error;
  return submit(state, *queue, NodeType::copy, std::move(operation), then);
}

Error make_fill(Runtime& state, const Fill& fill, Operation& made) {
  if (is_empty(fill.extent)) return Error::success;
  if (fill.extent.width > fill.to.pitch || !check_end(state, fill.call, fill.to, fill.extent, true))
    return Error::invalid_value;
  made = state.operation(fill.call, {{fill.to.address, fill.to.span(fill.extent)}},
                         [&state, fill] { perform_fill(state, fill); });
  return Error::success;
}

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

EXPORT Error cudaMemcpy3D(const Copy3d* copy) { return copy_box("cudaMemcpy3D", copy); }
EXPORT_PTDS(cudaMemcpy3D)

EXPORT Error cudaMemcpy3DAsync(const Copy3d* copy, Handle stream) {
  return copy_box("cudaMemcpy3DAsync", copy, stream);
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
