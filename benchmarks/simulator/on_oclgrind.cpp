// The same two jobs in OpenCL. It prints the time that their kernels take, without building them.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>

#include "work.hpp"

namespace {

constexpr const char* source = R"(
kernel void pull_all(global const float4* bodies, global float4* forces) {
  const float4 own = bodies[get_global_id(0)];
  float3 force = 0;
  for (uint j = 0; j < 1024; ++j) {
    const float4 other = bodies[j];
    const float3 apart = other.xyz - own.xyz;
    const float inverse = rsqrt(dot(apart, apart) + 0.01f);
    force += apart * (other.w * inverse * inverse * inverse);
  }
  forces[get_global_id(0)] = (float4)(force, 0);
}

kernel void exchange_all(global int* keys, uint k, uint j) {
  const uint i = get_global_id(0);
  const uint partner = i ^ j;
  if (partner < i) return;
  const int low = keys[i];
  const int high = keys[partner];
  if ((low > high) != ((i & k) == 0)) return;
  keys[i] = high;
  keys[partner] = low;
}
)";

template <typename T>
cl_mem buffer_of(cl_context context, std::vector<T> values) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data(),
                        nullptr);
}

template <typename... Arguments>
void launch(cl_command_queue queue, cl_kernel kernel, std::size_t count, Arguments... arguments) {
  cl_uint index = 0;
  // NOLINTNEXTLINE(bugprone-*): a handle is a pointer.
  (clSetKernelArg(kernel, index++, sizeof(Arguments), &arguments), ...);
  const std::size_t group = block_size;
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, &group, 0, nullptr, nullptr);
  clFinish(queue);
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* text = source;
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) return 1;

  cl_kernel pull = clCreateKernel(program, "pull_all", nullptr);
  cl_mem bodies = buffer_of(context, random_bodies());
  cl_mem forces = buffer_of(context, random_bodies());
  std::printf("all-pairs %.0f\n",
              milliseconds_for([&] { launch(queue, pull, body_count, bodies, forces); }));

  cl_kernel exchange = clCreateKernel(program, "exchange_all", nullptr);
  std::vector<int> got = random_keys(key_count, 1);
  cl_mem keys = buffer_of(context, got);
  std::printf("bitonic %.0f\n", milliseconds_for([&] {
                for (cl_uint k = 2; k <= key_count; k *= 2) {
                  for (cl_uint j = k / 2; j > 0; j /= 2) {
                    launch(queue, exchange, key_count, keys, k, j);
                  }
                }
              }));
  clEnqueueReadBuffer(queue, keys, CL_TRUE, 0, key_count * sizeof(int), got.data(), 0, nullptr,
                      nullptr);
  return std::ranges::is_sorted(got) ? 0 : 1;
}
