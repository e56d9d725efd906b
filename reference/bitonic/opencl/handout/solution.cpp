// Bitonic sort with OpenCL, version 2: short steps in local memory, four keys at a time.
//
// Before: every step was a trip through global memory, and every call made a buffer and a copy.
// Changes: a step with j below the tile size never leaves its tile, so a work-group loads a tile
//   once and takes it through a whole series of such steps (kernels.cl). The buffer is kept
//   between calls and padded on the device. And the caller's arrays are wrapped in buffers, which
//   lets a GPU fetch the keys itself, where clEnqueueWriteBuffer has the CPU copy them first.
// Remaining cost: a trip for every long step, and the copies to and from the device.
#include <algorithm>
#include <iostream>

#include "bitonic.hpp"
#include "device.hpp"

namespace {

constexpr std::size_t group_items = 256;  // GROUP_ITEMS in kernels.cl.
constexpr std::size_t item_keys = 8;      // Two int4.
constexpr std::size_t tile_keys = group_items * item_keys;
constexpr std::size_t key_bytes = sizeof(std::int32_t);

// A place in the network.
struct Step {
  cl_uint k = 2;
  cl_uint j = 1;

  [[nodiscard]] Step next() const { return j > 1 ? Step{k, j / 2} : Step{2 * k, k}; }
};

class Sorter {
 public:
  void sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
    // Pad to whole tiles. A network for fewer keys never mixes them with the keys beyond.
    const std::size_t size = std::max(lab::padded_size(n), tile_keys);
    if (size > capacity_) {
      keys_ = device_.buffer(size * key_bytes);
      capacity_ = size;
    }
    const std::size_t bytes = n * key_bytes;
    const Owned<cl_mem> in = device_.buffer(bytes, const_cast<std::int32_t*>(input));  // Only read.
    copy(in.get(), keys_.get(), bytes);
    if (size > n) {
      const std::int32_t largest = INT32_MAX;
      check(clEnqueueFillBuffer(device_.queue(), keys_.get(), &largest, key_bytes, bytes,
                                (size - n) * key_bytes, 0, nullptr, nullptr),
            "padding the keys");
    }
    launch_network(size, lab::steps_to_run(lab::padded_size(n), steps));

    const Owned<cl_mem> out = device_.buffer(bytes, output);
    copy(keys_.get(), out.get(), bytes);
    // A view's memory is up to date only once it has been mapped. A kernel that faults shows here.
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(device_.queue(), out.get(), CL_TRUE, CL_MAP_READ, 0, bytes, 0,
                                      nullptr, nullptr, &status);
    check(status, "copying the keys back");
    clEnqueueUnmapMemObject(device_.queue(), out.get(), mapped, 0, nullptr, nullptr);
    clFinish(device_.queue());
  }

 private:
  void copy(cl_mem from, cl_mem to, std::size_t bytes) const {
    check(clEnqueueCopyBuffer(device_.queue(), from, to, 0, 0, bytes, 0, nullptr, nullptr),
          "copying the keys");
  }

  void launch_network(std::size_t size, int left) const {
    Step step;
    while (left > 0) {
      if (step.j >= tile_keys) {
        set_arguments(run_step_.get(), keys_.get(), step.k, step.j);
        launch(run_step_.get(), size);
        step = step.next();
        --left;
        continue;
      }
      const Step first = step;
      cl_int count = 0;
      for (; left > 0 && step.j < tile_keys; step = step.next(), --left) ++count;
      set_arguments(run_short_steps_.get(), keys_.get(), first.k, first.j, count);
      launch(run_short_steps_.get(), size);
    }
  }

  void launch(cl_kernel kernel, std::size_t size) const {
    const std::size_t items = size / item_keys;
    check(clEnqueueNDRangeKernel(device_.queue(), kernel, 1, nullptr, &items, &group_items, 0,
                                 nullptr, nullptr),
          "launching a kernel");
  }

  Device device_;
  Owned<cl_kernel> run_step_ = device_.kernel("run_step");
  Owned<cl_kernel> run_short_steps_ = device_.kernel("run_short_steps");
  Owned<cl_mem> keys_{nullptr, clReleaseMemObject};
  std::size_t capacity_ = 0;
};

// The contract's functions take no context, so what lasts between calls has to live here.
std::unique_ptr<Sorter> sorter;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() try {
  sorter = std::make_unique<Sorter>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { sorter.reset(); }

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) try {
  if (n > 0) sorter->sort(input, output, n, steps);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
