#include <cublas_v2.h>

#include "../support.cuh"

#define BLAS(call) EXPECT((call) == CUBLAS_STATUS_SUCCESS)

namespace {

class Blas {
 public:
  Blas() { BLAS(cublasCreate(&handle_)); }
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas() { cublasDestroy(handle_); }

  operator cublasHandle_t() const { return handle_; }

 private:
  cublasHandle_t handle_ = nullptr;
};

template <typename T = float>
std::vector<T> numbers(int count, int seed) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i)
    values.push_back(static_cast<T>(static_cast<float>((((i * i) + (seed * i) + seed) % 7) - 3)));
  return values;
}

// Three buffers. The call's result is printed from the last.
template <typename T = float>
struct Buffers {
  OnDevice<T> a{numbers<T>(48, 1)};
  OnDevice<T> b{numbers<T>(48, 2)};
  OnDevice<T> c{numbers<T>(24, 4)};
};

#define SHOW(T, ...)                    \
  {                                     \
    const Buffers<T> m;                 \
    BLAS(__VA_ARGS__);                  \
    show(#__VA_ARGS__, m.c.fetch(), 2); \
  }

cuComplex* as_complex(float* values) { return reinterpret_cast<cuComplex*>(values); }

constexpr float two = 2;
constexpr float three = 3;
constexpr double two_wide = 2;
constexpr cuComplex one_and_i{1, 1};
constexpr cublasOperation_t plain = CUBLAS_OP_N;
constexpr cublasOperation_t turned = CUBLAS_OP_T;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
constexpr cublasFillMode_t upper = CUBLAS_FILL_MODE_UPPER;
constexpr cublasDiagType_t unit = CUBLAS_DIAG_UNIT;

__global__ void put(float* values) { values[threadIdx.x] = 5; }

}  // namespace

SCENARIO(blas_vectors) {
  const Blas h;
  SHOW(float, cublasSaxpy(h, 5, &two, m.a, 2, m.c, -3));
  SHOW(double, cublasDscal(h, 5, &two_wide, m.c, 2));
  SHOW(float, cublasCsscal(h, 3, &two, as_complex(m.c), 2));
  SHOW(float, cublasCaxpy(h, 4, &one_and_i, as_complex(m.a), 1, as_complex(m.c), 1));
  SHOW(float, cublasScopy(h, 5, m.a, -1, m.c, 2));
  SHOW(float, cublasSswap(h, 5, m.c, 1, m.a, 3));
  SHOW(float, cublasSrot(h, 4, m.c, 1, m.c + 8, 2, &two, &three));

  const Buffers<> m;
  std::vector<float> results(7);
  std::vector<int> places(3);
  BLAS(cublasSdot(h, 9, m.a, 2, m.b, 1, &results[0]));
  BLAS(cublasSnrm2(h, 9, m.a, 1, &results[1]));
  BLAS(cublasScasum(h, 9, as_complex(m.a), 1, &results[2]));
  BLAS(cublasSasum(h, 0, m.a, 1, &results[3]));
  BLAS(cublasCdotc(h, 5, as_complex(m.a), 1, as_complex(m.b), 1, as_complex(&results[4])));
  BLAS(cublasIsamax(h, 9, m.a, 1, &places[0]));
  BLAS(cublasIsamin(h, 9, m.b, 1, &places[1]));
  BLAS(cublasIcamax(h, 9, as_complex(m.b), 2, &places[2]));
  show("summaries", results, 3);
  show("places", places);

  BLAS(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
  BLAS(cublasSdot(h, 9, m.a, 1, m.b, 1, m.c));
  BLAS(cublasSscal(h, 4, m.c, m.c + 1, 1));
  BLAS(cublasSetVector(2, sizeof(float), results.data(), 2, m.c + 8, 3));
  BLAS(cublasGetMatrix(2, 2, sizeof(float), m.c, 8, results.data(), 3));
  show("on the device", m.c.fetch());
  show("copied back", results, 3);
}

SCENARIO(blas_matrices) {
  const Blas h;
  SHOW(float, cublasSgemv(h, plain, 3, 4, &two, m.a, 5, m.b, 2, &three, m.c, 1));
  SHOW(double, cublasDgemv(h, turned, 3, 4, &two_wide, m.a, 5, m.b, 1, &two_wide, m.c, -2));
  SHOW(float, cublasSger(h, 3, 4, &two, m.a, 1, m.b, 2, m.c, 5));
  SHOW(float, cublasCgerc(h, 2, 3, &one_and_i, as_complex(m.a), 1, as_complex(m.b), 1,
                          as_complex(m.c), 3));
  SHOW(float, cublasSsymv(h, upper, 4, &two, m.a, 5, m.b, 1, &three, m.c, 1));
  SHOW(float, cublasSsyr(h, lower, 4, &two, m.a, 1, m.c, 5));
  SHOW(float, cublasStrmv(h, lower, turned, CUBLAS_DIAG_NON_UNIT, 4, m.a, 5, m.c, 2));
  SHOW(float, cublasStrsv(h, upper, plain, unit, 4, m.a, 5, m.c, 1));
  SHOW(float, cublasSgemm(h, plain, plain, 3, 4, 5, &two, m.a, 4, m.b, 6, &three, m.c, 5));
  SHOW(double,
       cublasDgemm(h, turned, turned, 3, 4, 5, &two_wide, m.a, 6, m.b, 4, &two_wide, m.c, 3));
  SHOW(float, cublasSgemm(h, plain, plain, 3, 4, 0, &two, m.a, 4, m.b, 6, &three, m.c, 5));
  SHOW(float, cublasCgemm(h, CUBLAS_OP_C, plain, 2, 3, 4, &one_and_i, as_complex(m.a), 4,
                          as_complex(m.b), 5, &one_and_i, as_complex(m.c), 3));
  SHOW(float, cublasSsymm(h, CUBLAS_SIDE_RIGHT, lower, 3, 4, &two, m.a, 5, m.b, 3, &three, m.c, 4));
  SHOW(float, cublasSsyrk(h, upper, turned, 3, 4, &two, m.a, 5, &three, m.c, 4));
  SHOW(float,
       cublasStrmm(h, CUBLAS_SIDE_LEFT, upper, turned, unit, 3, 4, &two, m.a, 5, m.b, 3, m.c, 4));
  SHOW(float, cublasStrsm(h, CUBLAS_SIDE_LEFT, lower, plain, unit, 3, 4, &two, m.a, 5, m.c, 4));
  SHOW(float, cublasStrsm(h, CUBLAS_SIDE_RIGHT, lower, turned, unit, 3, 4, &two, m.a, 5, m.c, 4));
  SHOW(float, cublasSgeam(h, turned, plain, 3, 4, &two, m.a, 5, &three, m.b, 3, m.c, 4));
  SHOW(float, cublasSdgmm(h, CUBLAS_SIDE_RIGHT, 3, 4, m.a, 5, m.b, 2, m.c, 4));
}

SCENARIO(blas_batches) {
  const Blas h;
  const half two_narrow = 2;
  SHOW(float, cublasSgemmStridedBatched(h, plain, turned, 2, 3, 4, &two, m.a, 2, 9, m.b, 3, 0,
                                        &three, m.c, 2, 7, 3));
  SHOW(half,
       cublasHgemm(h, plain, plain, 3, 4, 5, &two_narrow, m.a, 4, m.b, 6, &two_narrow, m.c, 5));
  const Buffers<half> narrow;
  SHOW(float,
       cublasGemmEx(h, plain, plain, 4, 4, 4, &two, narrow.a, CUDA_R_16F, 4, narrow.b, CUDA_R_16F,
                    4, &three, m.c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  SHOW(half, cublasGemmStridedBatchedEx(h, turned, plain, 2, 2, 4, &two, m.a, CUDA_R_16F, 4, 8, m.b,
                                        CUDA_R_16F, 4, 8, &three, m.c, CUDA_R_16F, 2, 4, 3,
                                        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  const Buffers<signed char> bytes;
  const int one = 1;
  SHOW(int, cublasGemmEx(h, turned, plain, 4, 4, 8, &one, bytes.a, CUDA_R_8I, 8, bytes.b, CUDA_R_8I,
                         8, &one, m.c, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
  const Buffers<> m;
  const OnDevice<float*> pointers(std::vector<float*>{m.a, m.a + 8, m.b + 4, m.b, m.c + 12, m.c});
  BLAS(cublasSgemmBatched(h, plain, plain, 2, 3, 2, &two, pointers, 2, pointers + 2, 2, &three,
                          pointers + 4, 2, 2));
  show("from pointers", m.c.fetch());
}

SCENARIO(blas_overrun) {
  const Buffers<> m;
  const int ldc = bug ? 6 : 4;
  BLAS(cublasSgemm(  // blas_overrun: out-of-bounds
      Blas(), plain, plain, 4, 6, 2, &two, m.a, 4, m.b, 2, &two, m.c, ldc));
}

SCENARIO(blas_unwritten) {
  const Buffers<> m;
  const float beta = bug ? 1 : 0;
  const OnDevice<float> y(4);
  BLAS(cublasSgemv(  // blas_unwritten: uninitialized
      Blas(), plain, 4, 4, &two, m.a, 4, m.b, 1, &beta, y, 1));
}

SCENARIO(blas_stream) {
  const Buffers<> m;
  const Blas h;
  const Stream stream(cudaStreamNonBlocking);
  if (!bug) BLAS(cublasSetStream(h, stream));
  put<<<1, 4, 0, stream>>>(m.c);          // blas_stream: other
  BLAS(cublasSscal(h, 4, &two, m.c, 1));  // blas_stream: race
}

SCENARIO(blas_leak) {
  cublasHandle_t handle = nullptr;
  BLAS(cublasCreate(&handle));  // blas_leak: leak
  if (!bug) BLAS(cublasDestroy(handle));
}
