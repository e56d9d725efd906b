// The calls that register device code, ask about kernels and launch them.
#include <algorithm>
#include <cstring>

#include "simulator/cudart/host_faults.hpp"
#include "simulator/cudart/operations.hpp"
#include "simulator/machine/device_size.hpp"

namespace gpulab::cudart {
namespace {

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct Configuration {
  Dim grid;
  Dim block;
  std::size_t shared_bytes = 0;
  Handle stream = 0;
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

struct FunctionAttributes {
  std::size_t shared_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  int most_threads;
  int registers;
  int ptx_version;
  int binary_version;
  int caches_in_l1;
  int most_dynamic_shared_bytes;
  int shared_carveout;
  std::array<int, 7> clusters;
};

// <<<…>>> pushes one, and the kernel's stub pops it. An argument may itself launch a kernel.
std::vector<Configuration>& configurations() {
  thread_local auto* const pushed = new std::vector<Configuration>;  // Destructors launch too.
  return *pushed;
}

U64 most_dynamic_shared_bytes(const Kernel& kernel) {
  return kernel.raised_shared_bytes.value_or(
      usual_shared_bytes - std::min<U64>(kernel.static_shared_bytes, usual_shared_bytes));
}

// On one multiprocessor.
U64 resident_blocks(const Kernel& kernel, U64 threads, U64 dynamic_shared_bytes) {
  const U64 warps = (threads + machine::warp_size - 1) / machine::warp_size;
  if (warps == 0 || threads > kernel.function->most_threads ||
      dynamic_shared_bytes > most_shared_bytes) {
    return 0;
  }
  return std::min(
      {U64{machine::blocks_per_multiprocessor},
       threads_per_multiprocessor / (warps * machine::warp_size),
       most_shared_bytes / std::max<U64>(kernel.static_shared_bytes + dynamic_shared_bytes, 1)});
}

// Null if the stub is no kernel's.
Kernel* kernel_of(Runtime& state, const void* stub) {
  const auto found = state.kernels.find(stub);
  if (found == state.kernels.end()) return nullptr;
  Kernel& kernel = found->second;
  machine::Program& program = state.machine().program();
  if (kernel.function == nullptr) {
    kernel.function = program.function_at(
        program.address_of(kernel.binary->image(), nullptr, kernel.name), machine::Role::kernel);
    kernel.static_shared_bytes = program.static_shared_bytes(*kernel.function);
  }
  return &kernel;
}

template <typename Work>
Error with_kernel(const void* stub, const Work& work) {
  return serve([&](Runtime& state) {
    Kernel* kernel = kernel_of(state, stub);
    return kernel != nullptr ? work(state, *kernel) : Error::invalid_device_function;
  });
}

// A figure of a launch must lie between `least` and `most`.
struct LaunchLimit {
  const char* name;
  U64 asked;
  U64 least;
  U64 most;
  Error error;
};

std::optional<LaunchLimit> broken_limit(const Kernel& kernel, const LaunchShape& shape,
                                        U32 multiprocessors) {
  const Error bad_size =
      runtime_version() < 13000 ? Error::invalid_configuration : Error::invalid_value;
  const auto& [grid, block, shared_bytes, is_cooperative] = shape;
  const U64 resident = is_cooperative
                           ? multiprocessors * resident_blocks(kernel, block.count(), shared_bytes)
                           : UINT64_MAX;
  for (const LaunchLimit& limit : std::initializer_list<LaunchLimit>{
           {"no-blocks", std::min({grid.x, grid.y, grid.z}), 1, UINT64_MAX, bad_size},
           {"no-threads", std::min({block.x, block.y, block.z}), 1, UINT64_MAX, bad_size},
           {"grid-x", grid.x, 1, INT32_MAX, bad_size},
           {"grid-y-z", std::max(grid.y, grid.z), 1, 65535, bad_size},
           {"threads", std::ranges::max(std::array<U64, 3>{block.count(), block.x, block.y}), 1,
            1024, bad_size},
           {"block-z", block.z, 1, 64, bad_size},
           {"launch-bounds", block.count(), 1, kernel.function->most_threads, Error::invalid_value},
           {"shared-memory", shared_bytes, 0, most_dynamic_shared_bytes(kernel),
            Error::invalid_value},
           {"cooperative", grid.count(), 1, resident, Error::cooperative_launch_too_large}}) {
    if (limit.asked < limit.least || limit.asked > limit.most) return limit;
  }
  return std::nullopt;
}

// A kernel may use the pinned memory that its arguments point into, and any managed memory.
std::vector<Span> host_memory_of(Runtime& state, const std::vector<U8>& parameters) {
  constexpr std::size_t most_spans = 64;
  std::vector<U64> addresses(parameters.size() / sizeof(U64));
  std::copy_n(parameters.begin(), addresses.size() * sizeof(U64),
              reinterpret_cast<U8*>(addresses.data()));
  const std::set<U64>& managed = state.memory().managed_addresses();
  std::copy_n(managed.begin(), std::min(managed.size(), most_spans), std::back_inserter(addresses));
  std::vector<Span> spans;
  for (const U64 address : addresses) {
    const machine::Region* region = state.memory().find(address);
    if (region != nullptr && spans.size() < most_spans)
      spans.push_back({region->base, region->size_bytes});
  }
  return spans;
}

Error launch(const void* stub, const LaunchShape& shape, void** arguments, Handle handle) {
  return with_stream(handle, [&](Runtime& state, Stream& stream) {
    Operation operation;
    const Error error = make_launch(state, stub, shape, arguments, operation);
    if (error == Error::success)
      return submit(state, stream, NodeType::kernel, std::move(operation));
    if (stream.capture) stream.capture->is_invalid = true;
    return error;
  });
}

// Registering needs no device, and comes before the program's own code.
template <typename Work>
void register_with(const Work& work) {
  try {
    const std::scoped_lock lock(runtime().mutex);
    work(runtime());
  } catch (const std::exception& lack) {
    exit_as_unsupported(lack.what());
  }
}

}  // namespace

Error make_launch(Runtime& state, const void* stub, const LaunchShape& shape, void** arguments,
                  Operation& made) {
  const Kernel* kernel = kernel_of(state, stub);
  if (kernel == nullptr) return Error::invalid_device_function;
  const std::string& name = kernel->function->name;
  if (const std::optional<LaunchLimit> limit =
          broken_limit(*kernel, shape, machine::multiprocessors_in(state.settings()))) {
    state.report("", {.kind = DefectKind::refused_launch,
                      .offset = static_cast<std::int64_t>(limit->asked),
                      .size_bytes = limit->most,
                      .detail = limit->name,
                      .work = {name, true}});
    return limit->error;
  }
  machine::Launch launch{
      kernel->function,    shape.grid, shape.block, static_cast<U32>(shape.shared_bytes), {},
      shape.is_cooperative};
  for (const machine::CallSlot& parameter : kernel->function->parameters) {
    launch.parameters.resize(parameter.offset + parameter.size_bytes);
    std::memcpy(launch.parameters.data() + parameter.offset, *arguments++, parameter.size_bytes);
  }
  watch_host_faults();
  made = state.operation(
      name,
      state.settings().checks ? host_memory_of(state, launch.parameters) : std::vector<Span>{},
      nullptr);
  made.about.is_kernel = true;
  launch.made_at = made.about.stack;
  made.perform = [&state, launch = std::move(launch)] { state.run(launch); };
  return Error::success;
}

EXPORT Binary* __cudaRegisterFatBinary(const void* wrapper) {
  Binary* binary = nullptr;
  register_with([&](Runtime& state) { binary = &state.binaries.emplace_back(Binary{wrapper}); });
  return binary;
}

EXPORT void __cudaRegisterFatBinaryEnd(Binary* /*binary*/) {}
EXPORT_AS(__cudaRegisterFatBinaryEnd, __cudaUnregisterFatBinary)

EXPORT char __cudaInitModule(Binary* /*binary*/) { return 1; }

EXPORT void __cudaRegisterFunction(Binary* binary, const void* stub, const char* /*symbol*/,
                                   const char* name) {
  register_with([&](Runtime& state) { state.kernels.try_emplace(stub, Kernel{{binary, name}}); });
}

EXPORT void __cudaRegisterVar(Binary* binary, const void* shadow, const char* /*symbol*/,
                              const char* name) {
  register_with([&](Runtime& state) { state.variables[shadow] = {binary, name}; });
}

// The host reaches a managed variable through a pointer, which is set here.
EXPORT void __cudaRegisterManagedVar(Binary* binary, void** pointer, const char* /*symbol*/,
                                     const char* name) {
  register_with([&](Runtime& state) {
    *pointer =
        machine::pointer_to(state.machine().program().address_of(binary->image(), nullptr, name));
    state.variables[*pointer] = {binary, name};
  });
}

EXPORT unsigned __cudaPushCallConfiguration(Dim grid, Dim block, std::size_t shared_bytes,
                                            Handle stream) {
  configurations().push_back({grid, block, shared_bytes, stream});
  return 0;
}

EXPORT Error __cudaPopCallConfiguration(Dim* grid, Dim* block, std::size_t* shared_bytes,
                                        Handle* stream) {
  if (configurations().empty()) return last_error() = Error::missing_configuration;
  const Configuration& pushed = configurations().back();
  std::tie(*grid, *block, *shared_bytes, *stream) =
      std::tie(pushed.grid, pushed.block, pushed.shared_bytes, pushed.stream);
  configurations().pop_back();
  return Error::success;
}

// A kernel's handle is its stub.
EXPORT Error __cudaGetKernel(const void** handle, const void* stub) { return give(handle, stub); }
EXPORT_AS(__cudaGetKernel, cudaGetKernel)
EXPORT_AS(__cudaGetKernel, cudaGetFuncBySymbol)

EXPORT Error cudaLaunchKernel(const void* stub, Dim grid, Dim block, void** arguments,
                              std::size_t shared_bytes, Handle stream) {
  return launch(stub, {grid, block, shared_bytes}, arguments, stream);
}
EXPORT_PTSZ(cudaLaunchKernel)
EXPORT_AS(cudaLaunchKernel, __cudaLaunchKernel)
EXPORT_PTSZ(__cudaLaunchKernel)

EXPORT Error cudaLaunchCooperativeKernel(const void* stub, Dim grid, Dim block, void** arguments,
                                         std::size_t shared_bytes, Handle stream) {
  return launch(stub, {grid, block, shared_bytes, true}, arguments, stream);
}
EXPORT_PTSZ(cudaLaunchCooperativeKernel)

EXPORT Error cudaLaunchKernelExC(const Configuration* shape, const void* stub, void** arguments) {
  constexpr int cooperative_attribute = 2;
  constexpr int cluster_attribute = 4;
  bool cooperative = false;
  for (const LaunchAttribute& attribute : std::span(shape->attributes, shape->attribute_count)) {
    if (attribute.id == cluster_attribute) exit_as_unsupported("clusters of blocks");
    cooperative |= attribute.id == cooperative_attribute && attribute.value[0] != 0;
  }
  return launch(stub, {shape->grid, shape->block, shape->shared_bytes, cooperative}, arguments,
                shape->stream);
}
EXPORT_PTSZ(cudaLaunchKernelExC)

EXPORT Error cudaFuncGetAttributes(FunctionAttributes* attributes, const void* stub) {
  return with_kernel(stub, [&](Runtime&, const Kernel& kernel) {
    // Libraries pick their kernels by this. Only ptxas knows the registers; 32 lets any block run.
    const auto architecture = static_cast<int>(kernel.binary->image().modules.front().architecture);
    return give(attributes, {kernel.static_shared_bytes,
                             0,
                             kernel.function->local_bytes,
                             static_cast<int>(kernel.function->most_threads),
                             32,
                             architecture,
                             architecture,
                             0,
                             static_cast<int>(most_dynamic_shared_bytes(kernel)),
                             -1,
                             {}});
  });
}

EXPORT Error cudaFuncSetAttribute(const void* stub, int attribute, int value) {
  return with_kernel(stub, [&](Runtime&, Kernel& kernel) {
    constexpr int dynamic_shared_attribute = 8;
    if (attribute != dynamic_shared_attribute) return Error::success;
    if (value < 0 || kernel.static_shared_bytes + static_cast<U64>(value) > most_shared_bytes) {
      return Error::invalid_value;
    }
    kernel.raised_shared_bytes = value;
    return Error::success;
  });
}

EXPORT Error cudaFuncSetCacheConfig(const void* stub) {
  return with_kernel(stub, [](Runtime&, const Kernel&) { return Error::success; });
}
EXPORT_AS(cudaFuncSetCacheConfig, cudaFuncSetSharedMemConfig)

EXPORT Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                           int threads, std::size_t shared_bytes) {
  return with_kernel(stub, [&](Runtime&, const Kernel& kernel) {
    return give(blocks,
                static_cast<int>(resident_blocks(kernel, static_cast<U64>(threads), shared_bytes)));
  });
}
EXPORT_AS(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
          cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)

}  // namespace gpulab::cudart
