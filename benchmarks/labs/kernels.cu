// Times the tuned references of six labs beside their baselines, on the labs' timed cases.
//
// `run` compiles each solution with its function renamed. A time is the median of 25 calls, between
// two CUDA events. Before each call the L2 cache is emptied, and the GPU is kept busy until all of
// the call's work has been queued.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <vector>

#include "cuda_check.cuh"

using Reduce = int(const std::int32_t*, std::size_t, std::int64_t*);
using Scan = int(const std::uint32_t*, std::uint32_t*, std::size_t);
using Histogram = int(const std::uint8_t*, std::size_t, std::uint32_t*);

Reduce reduce_tuned, reduce_cub;
Scan scan_tuned, scan_cub;
Histogram histogram_tuned, histogram_cub;
int transpose_tuned(const float*, float*, std::uint32_t, std::uint32_t);
int convolution_tuned(const float*, const float*, float*, std::uint32_t, std::uint32_t,
                      std::uint32_t);
int stencil_tuned(const float*, float*, std::uint32_t, std::uint32_t, std::uint32_t, float,
                  std::uint32_t);
int reduce_cub_setup(), scan_cub_setup(), histogram_cub_setup(), histogram_tuned_setup();

namespace {

constexpr std::size_t words = 1U << 27U;

void check(cudaError_t status) {
  if (failed(status, "in the benchmark")) std::exit(1);
}

// The values are random in every byte, or else random floats from 0 to 1.
__global__ void fill(std::uint32_t* values, bool as_floats) {
  const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  std::uint64_t bits = (i + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  const auto word = static_cast<std::uint32_t>(bits >> 32U);
  values[i] = as_floats ? __float_as_uint(static_cast<float>(word) * 0x1p-32F) : word;
}

__global__ void read_all(std::uint32_t* zeros) {
  const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (zeros[i] != 0) zeros[i] = 0;
}

std::uint32_t* allocate() {
  std::uint32_t* memory = nullptr;
  check(cudaMalloc(&memory, words * sizeof *memory));
  check(cudaMemset(memory, 0, words * sizeof *memory));
  return memory;
}

double milliseconds(const std::function<int()>& call) {
  static std::uint32_t* const zeros = allocate();
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times(25);
  for (float& time : times) {
    read_all<<<words / 256, 256>>>(zeros);
    check(cudaEventRecord(start));
    if (call() != 0) std::exit(1);
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time, start, stop));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void report(const char* lab, double tuned, const char* baseline, double its_time) {
  std::printf("%-22s %.4f ms   %-14s %.4f ms   %3.0f%% of its speed\n", lab, tuned, baseline,
              its_time, 100 * its_time / tuned);
}

double attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

}  // namespace

int main() {
  if (reduce_cub_setup() + scan_cub_setup() + histogram_cub_setup() + histogram_tuned_setup() != 0)
    return 1;
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s\n", device.name);
  std::uint32_t* const in = allocate();
  std::uint32_t* const out = allocate();
  fill<<<words / 256, 256>>>(in, false);

  const auto sum = [&](Reduce* function) {
    return milliseconds([&] {
      return function(reinterpret_cast<std::int32_t*>(in), words,
                      reinterpret_cast<std::int64_t*>(out));
    });
  };
  report("reduce", sum(reduce_tuned), "CUB", sum(reduce_cub));
  const auto scan = [&](Scan* function) {
    return milliseconds([&] { return function(in, out, 1U << 26U); });
  };
  report("scan", scan(scan_tuned), "CUB", scan(scan_cub));
  const auto count = [&](Histogram* function) {
    return milliseconds(
        [&] { return function(reinterpret_cast<std::uint8_t*>(in), 1U << 28U, out); });
  };
  report("histogram", count(histogram_tuned), "CUB", count(histogram_cub));
  check(cudaMemset(in, 77, 1U << 28U));
  report("histogram, equal bytes", count(histogram_tuned), "CUB", count(histogram_cub));

  fill<<<words / 256, 256>>>(in, true);
  const auto* const from = reinterpret_cast<float*>(in);
  auto* const to = reinterpret_cast<float*>(out);
  constexpr double box_bytes = 4.0 * (1U << 26U);
  report(
      "transpose", milliseconds([&] { return transpose_tuned(from, to, 8192, 8192); }), "a copy",
      milliseconds([&] { return cudaMemcpyAsync(to, from, 4U << 26U, cudaMemcpyDeviceToDevice); }));

  // The clocks are in kHz, so these are for one millisecond.
  const int lanes = (10 * device.major) + device.minor <= 80 ? 64 : 128;
  const double multiply_adds = lanes * device.multiProcessorCount * attribute(cudaDevAttrClockRate);
  const double bytes = 2 * attribute(cudaDevAttrMemoryClockRate) * device.memoryBusWidth / 8;
  report("convolution",
         milliseconds([&] { return convolution_tuned(from, from, to, 4096, 4096, 7); }),
         "the limit", 4096.0 * 4096 * 225 / multiply_adds);
  report("stencil", milliseconds([&] { return stencil_tuned(from, to, 512, 512, 256, 0.1F, 4); }),
         "the limit", 4 * 2 * box_bytes / bytes);
}
