#include <cstdio>
#include <cstdlib>

__global__ void scale(float* values, unsigned n, float factor) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= factor;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("%s\n", cudaGetErrorString(status));
  std::exit(1);
}

int main(int, char** argv) {
  std::FILE* in = std::fopen(argv[1], "r");
  unsigned n = 0;
  if (in == nullptr || std::fscanf(in, "%u", &n) != 1) return 2;
  float* values = new float[n];
  for (unsigned i = 0; i < n && std::fscanf(in, "%f", &values[i]) == 1;) ++i;

  float* on_device = nullptr;
  check(cudaMalloc(&on_device, n * sizeof(float)));
  check(cudaMemcpy(on_device, values, n * sizeof(float), cudaMemcpyHostToDevice));
  scale<<<n / 128 + 1, 128>>>(on_device, n, std::atof(argv[3]));
  check(cudaGetLastError());
  check(cudaMemcpy(values, on_device, n * sizeof(float), cudaMemcpyDeviceToHost));
  cudaFree(on_device);

  std::FILE* out = std::fopen(argv[2], "w");
  for (unsigned i = 0; i < n; ++i) std::fprintf(out, "%g\n", values[i]);
  delete[] values;
  std::exit(0);
}
