// Makes the operations that both streams and graphs hold. Each function that can fail checks the
// arguments as the runtime does, and leaves `made` alone if they are wrong.
#pragma once

#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {

struct LaunchShape {
  Dim grid;
  Dim block;
  std::size_t shared_bytes = 0;
  bool is_cooperative = false;
};

Error make_launch(Runtime& state, const void* stub, const LaunchShape& shape, void** arguments,
                  Operation& made);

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
  const char* call{};
  End to;
  End from;
  Extent extent{};
  Direction direction{};
};

// A cudaMemcpy3DParms.
struct Copy3d {
  struct Side {
    const void* array;
    Extent position;
    PitchedPointer pitched;
  };
  Side from;
  Side to;
  Extent extent;
  Direction direction;
};

Error resolve_copy(Runtime& state, const char* call, const Copy3d* given, Copy& made);
Error make_copy(Runtime& state, const Copy& copy, Operation& made);
// With no stream, it is a call such as cudaMemcpy, which waits.
Error start_copy(Runtime& state, const Copy& copy, std::optional<Handle> stream);

struct Fill {
  const char* call{};
  End to;
  U32 value{};
  Extent extent{};  // Its width is in bytes.
  U32 value_bytes = 1;
};

Error make_fill(Runtime& state, const Fill& fill, Operation& made);

Operation host_function(std::function<void()> function);

Error allocate(Runtime& state, Space space, void** pointer, std::size_t size_bytes);
// A graph's memory keeps its address from one launch to the next. Freeing it only undefines it.
Error allocate_for_graph(Runtime& state, void** pointer, std::size_t size_bytes);
Error make_release(Runtime& state, const char* call, const void* pointer, Operation& made);
Error wait_and_release(Runtime& state, const char* call, const void* pointer, Space space);

}  // namespace gpulab::cudart
