// Prints the GPUs of the first OpenCL platform that has any, and likewise the CPUs, with their
// peaks in GFLOP/s. Given "gpu" or "cpu", it also runs a kernel on the first of those.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <string_view>
#include <vector>

namespace {

constexpr cl_device_info nvidia_major = 0x4000;
constexpr cl_device_info nvidia_minor = 0x4001;

// A call that fails leaves a null handle, which fails the next; the process ends soon after.
bool runs_a_kernel(cl_device_id device) {
  const char* source = "__kernel void compute(__global int* answer) { *answer = 42; }";
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "compute", nullptr);
  cl_int answer = 0;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof answer, nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
  clEnqueueTask(queue, kernel, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof answer, &answer, 0, nullptr, nullptr);
  return answer == 42;
}

std::vector<cl_device_id> devices_of(cl_device_type type) {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  std::vector<cl_device_id> devices(64);
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr &&
        clGetDeviceIDs(platform, type, 64, devices.data(), nullptr) == CL_SUCCESS) {
      break;
    }
  }
  std::erase(devices, nullptr);
  return devices;
}

// 0 if the device does not know the question.
cl_uint ask(cl_device_id device, cl_device_info question) {
  cl_uint answer = 0;
  clGetDeviceInfo(device, question, sizeof answer, &answer, nullptr);
  return answer;
}

// OpenCL does not say how many lanes a compute unit has, so that is told from its maker. A CPU's
// core is taken to have two vector units. 0 for any other device.
double peak_gigaflops(cl_device_id device, bool is_gpu) {
  const cl_uint capability = (10 * ask(device, nvidia_major)) + ask(device, nvidia_minor);
  const cl_uint lanes = !is_gpu            ? 2 * ask(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)
                        : capability == 0  ? 0
                        : capability <= 80 ? 64
                                           : 128;
  return 2e-3 * lanes * ask(device, CL_DEVICE_MAX_COMPUTE_UNITS) *
         ask(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
}

// What CUDA_VISIBLE_DEVICES takes. Other makers' devices have none, so only their first is used.
void print_id(cl_device_id device) {
  constexpr cl_device_info uuid_question = 0x106A;
  std::array<unsigned char, 16> uuid{};
  if (ask(device, nvidia_major) == 0 ||
      clGetDeviceInfo(device, uuid_question, uuid.size(), uuid.data(), nullptr) != CL_SUCCESS) {
    return;
  }
  std::printf("\tGPU");
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    std::printf("%s%02x", starts_group ? "-" : "", uuid.at(i));
  }
}

}  // namespace

int main(int argc, char** argv) {
  for (const char* kind : {"gpu", "cpu"}) {
    const bool is_gpu = std::string_view(kind) == "gpu";
    const auto devices = devices_of(is_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    if (argc > 1 && std::string_view(kind) == argv[1] && !devices.empty() &&
        !runs_a_kernel(devices[0])) {
      std::puts("a small kernel did not build, or gave a wrong result");
      return 1;
    }
    for (cl_device_id device : devices) {
      std::array<char, 256> name{};
      clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
      std::printf("%s\t%s\t-\t%.1f", kind, name.data(), peak_gigaflops(device, is_gpu));
      print_id(device);
      std::printf("\n");
    }
  }
}
