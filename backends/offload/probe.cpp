// Names the GPU if an offloaded region really runs on one, and else the host, named as such.
#include <dlfcn.h>
#include <omp.h>

#include <array>
#include <cstdlib>

#include "driver/processor.hpp"
#include "on_device.hpp"

namespace {

// From NVIDIA's driver, which GCC's runtime has loaded.
template <typename... Arguments>
void ask_driver(const char* function, Arguments... arguments) {
  reinterpret_cast<int (*)(Arguments...)>(::dlsym(::dlopen("libcuda.so.1", RTLD_NOW), function))(
      arguments...);
}

void print_gpu(int device) {
  const auto attribute = [device](int number) {
    int value = 0;
    ask_driver("cuDeviceGetAttribute", &value, number, device);
    return value;
  };
  constexpr int kilohertz = 13;
  constexpr int multiprocessors = 16;
  constexpr int major = 75;
  constexpr int minor = 76;
  const int lanes = (10 * attribute(major)) + attribute(minor) <= 80 ? 64 : 128;
  std::array<char, 256> name{};
  ask_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
  std::cout << "gpu\t" << name.data() << "\t-\t"
            << 2e-6 * lanes * attribute(multiprocessors) * attribute(kilohertz) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (regions_run_on_device()) {
    print_gpu(0);
    return 0;
  }
  unsigned threads = 1;  // GCC's OpenACC has no more on the host.
#ifndef _OPENACC
  threads = static_cast<unsigned>(omp_get_max_threads());
#endif
  print_processor(threads, "thread", "the host, not a GPU: ");
  return argc > 1 && std::string(argv[1]) == "gpu" ? 1 : 0;
}
