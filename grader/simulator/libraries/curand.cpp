// cuRAND's host API. The real library has generators that need no GPU and give the same numbers as
// those that run on one. So one of those stands in for each device generator. It draws the numbers
// at the call, and a queued routine later stores them.

#include "simulator/libraries/routine.hpp"
#include "support/real_function.hpp"

namespace gpulab::libraries {
namespace {

// NOLINTNEXTLINE(performance-enum-size): it is returned as a curandStatus_t.
enum class RandStatus : int { success = 0, launch_failure = 201, initialization_failed = 203 };

// The streams of the generators that stand in for device generators.
std::map<const void*, Handle>& generator_streams() {
  static auto* const streams =
      new std::map<const void*, Handle>;  // Never destroyed: destructors use it.
  return *streams;
}

template <typename... Arguments>
RandStatus call_real(const char* name, Arguments... arguments) {
  return real<RandStatus(Arguments...)>(name)(arguments...);
}

template <typename T, typename... Parameters>
RandStatus generate(const char* name, void* generator, T* output, std::size_t count,
                    Parameters... parameters) {
  Runtime& state = cudart::runtime();
  const std::scoped_lock lock(state.mutex);
  const auto stream = generator_streams().find(generator);
  if (stream == generator_streams().end())
    return call_real(name, generator, output, count, parameters...);

  if (count > machine::Memory::largest_buffer_bytes / sizeof(T))
    cudart::exit_as_unsupported("more than 2 GiB of random numbers at once");
  const auto numbers = std::make_shared<std::vector<T>>(std::max<std::size_t>(count, 1));
  {
    const cudart::HostClock::Pause pause(state.host_clock());
    const RandStatus status = call_real(name, generator, numbers->data(), count, parameters...);
    if (status != RandStatus::success) return status;
  }
  const Span span{address_of(output), count * sizeof(T)};
  const Error error = queue_routine(name, stream->second, {span}, [=](Operands& operands) {
    operands.write_bytes(span, numbers->data());
  });
  return error == Error::success ? RandStatus::success : RandStatus::launch_failure;
}

}  // namespace

EXPORT RandStatus curandCreateGenerator(void** generator, int type) {
  RandStatus status = RandStatus::initialization_failed;
  serve_library([&](Runtime&) {
    status = call_real("curandCreateGeneratorHost", generator, type);
    if (status == RandStatus::success) generator_streams()[*generator] = 0;
    return Error::success;
  });
  return status;
}

// A device generator frees device memory, and so waits for the device.
EXPORT RandStatus curandDestroyGenerator(void* generator) {
  const std::scoped_lock lock(cudart::runtime().mutex);
  if (generator_streams().erase(generator) > 0)
    serve_library([](Runtime& state) { return state.wait_for_device(); });
  return call_real("curandDestroyGenerator", generator);
}

EXPORT RandStatus curandSetStream(void* generator, Handle stream) {
  const std::scoped_lock lock(cudart::runtime().mutex);
  const auto found = generator_streams().find(generator);
  if (found == generator_streams().end()) return call_real("curandSetStream", generator, stream);
  found->second = stream;
  return RandStatus::success;
}

// These need no device, so the real library serves. Each takes a handle and at most one number.
#define EXPORT_REAL(name) \
  EXPORT RandStatus name(void* handle, U64 number) { return call_real(#name, handle, number); }

// NOLINTBEGIN(readability-identifier-naming): the library's names.
EXPORT_REAL(curandCreateGeneratorHost)
EXPORT_REAL(curandSetPseudoRandomGeneratorSeed)
EXPORT_REAL(curandSetGeneratorOffset)
EXPORT_REAL(curandSetGeneratorOrdering)
EXPORT_REAL(curandSetQuasiRandomGeneratorDimensions)
EXPORT_REAL(curandGenerateSeeds)
// NOLINTEND(readability-identifier-naming)

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define EXPORT_UNIFORM(name, T)                                           \
  EXPORT RandStatus name(void* generator, T* output, std::size_t count) { \
    return generate(#name, generator, output, count);                     \
  }
#define EXPORT_NORMAL(name, T)                                                                 \
  EXPORT RandStatus name(void* generator, T* output, std::size_t count, T mean, T deviation) { \
    return generate(#name, generator, output, count, mean, deviation);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(readability-identifier-naming): the library's names.
EXPORT_UNIFORM(curandGenerate, U32)
EXPORT_UNIFORM(curandGenerateLongLong, U64)
EXPORT_UNIFORM(curandGenerateUniform, float)
EXPORT_UNIFORM(curandGenerateUniformDouble, double)
EXPORT_NORMAL(curandGenerateNormal, float)
EXPORT_NORMAL(curandGenerateNormalDouble, double)
EXPORT_NORMAL(curandGenerateLogNormal, float)
EXPORT_NORMAL(curandGenerateLogNormalDouble, double)
// NOLINTEND(readability-identifier-naming)

EXPORT RandStatus curandGeneratePoisson(void* generator, U32* output, std::size_t count,
                                        double lambda) {
  return generate("curandGeneratePoisson", generator, output, count, lambda);
}

}  // namespace gpulab::libraries
