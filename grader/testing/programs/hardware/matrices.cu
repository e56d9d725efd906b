// The tensor cores, against products that the host computes. Small whole numbers make every sum
// exact.
#include <cuda_bf16.h>
#include <mma.h>

#include <type_traits>

#include "../support.cuh"

namespace {

namespace wmma = nvcuda::wmma;

constexpr int side = 32;  // Every matrix is part of a square of this size.

__host__ __device__ int a_at(int row, int k) { return ((3 * row) + (5 * k) + (row * k)) % 7; }
__host__ __device__ int b_at(int k, int column) { return ((2 * k) + column + (k * column)) % 5; }
__host__ __device__ int c_at(int row, int column) { return row + (2 * column); }

int product_at(int row, int column, int depth) {
  int sum = c_at(row, column);
  for (int k = 0; k < depth; ++k) sum += a_at(row, k) * b_at(k, column);
  return sum;
}

template <typename Stored, typename Input, typename Sum, int M, int N, int K, bool ByRows>
__global__ void multiply_with_wmma(Sum* out) {
  using Layout = std::conditional_t<ByRows, wmma::row_major, wmma::col_major>;
  constexpr wmma::layout_t order = ByRows ? wmma::mem_row_major : wmma::mem_col_major;
  __shared__ __align__(32) Stored a[side * side];
  __shared__ __align__(32) Stored b[side * side];
  for (int i = threadIdx.x; i < side * side; i += warpSize) {
    const int row = ByRows ? i / side : i % side;
    const int column = ByRows ? i % side : i / side;
    a[i] = static_cast<Stored>(static_cast<float>(a_at(row, column)));
    b[i] = static_cast<Stored>(static_cast<float>(b_at(row, column)));
    out[i] = static_cast<Sum>(static_cast<float>(c_at(row, column)));
  }
  __syncwarp();
  wmma::fragment<wmma::matrix_a, M, N, K, Input, Layout> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Input, Layout> right;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sums;
  wmma::load_matrix_sync(left, a, side);
  wmma::load_matrix_sync(right, b, side);
  wmma::load_matrix_sync(sums, out, side, order);
  if constexpr (K == 8) {
    for (float& value : left.x) value = wmma::__float_to_tf32(value);
  }
  wmma::mma_sync(sums, left, right, sums);
  wmma::store_matrix_sync(out, sums, side, order);
}

template <typename Stored, typename Sum, int M, int N, int K, typename Input = Stored>
void check_wmma() {
  for (const bool by_rows : {true, false}) {
    const OnDevice<Sum> out(side * side);
    if (by_rows) multiply_with_wmma<Stored, Input, Sum, M, N, K, true><<<1, 32>>>(out);
    if (!by_rows) multiply_with_wmma<Stored, Input, Sum, M, N, K, false><<<1, 32>>>(out);
    const std::vector<Sum> got = out.fetch();
    for (int i = 0; i < side * side; ++i) {
      const int row = by_rows ? i / side : i % side;
      const int column = by_rows ? i % side : i / side;
      EXPECT(static_cast<float>(got[i]) == product_at(row, column, row < M && column < N ? K : 0));
    }
  }
}

// Programs rely on where a lane's sums lie, though NVIDIA does not promise it.
__global__ void number_accumulator(float* out) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  for (int i = 0; i < sums.num_elements; ++i) sums.x[i] = (8 * threadIdx.x) + i;
  wmma::store_matrix_sync(out, sums, 16, wmma::mem_row_major);
}

__device__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Each of these leaves a 16 x 8 product in `out`, row by row.
__device__ void store_sums(int* out, const auto (&sums)[4]) {
  for (int i = 0; i < 4; ++i)
    out[(((threadIdx.x / 4) + (i / 2 * 8)) * 8) + (threadIdx.x % 4 * 2) + (i % 2)] = sums[i];
}

__device__ void load_sums(auto (&sums)[4]) {
  for (int i = 0; i < 4; ++i)
    sums[i] = c_at((threadIdx.x / 4) + (i / 2 * 8), (threadIdx.x % 4 * 2) + (i % 2));
}

__global__ void multiply_halves(int* out) {
  __shared__ __align__(16) half a[16][16];
  __shared__ __align__(16) half b[16][8];
  for (int i = threadIdx.x; i < 256; i += warpSize) {
    a[i / 16][i % 16] = a_at(i / 16, i % 16);
    if (i < 128) b[i / 8][i % 8] = b_at(i / 8, i % 8);
  }
  __syncwarp();
  unsigned x[4];
  unsigned y[2];
  float d[4];
  load_sums(d);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
               : "r"(shared_address(&a[threadIdx.x % 16][threadIdx.x / 16 * 8])));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(y[0]), "=r"(y[1])
               : "r"(shared_address(b[threadIdx.x % 16])));
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, "
      "%9}, {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  store_sums(out, d);
}

// The registers of A and B, where each holds `run` elements that `bits` encodes.
__device__ void fill_operands(unsigned (&x)[4], unsigned (&y)[2], int run, const auto& bits) {
  const int group = threadIdx.x / 4;
  for (int i = 0; i < 4; ++i) {
    x[i] = 0;
    if (i < 2) y[i] = 0;
    for (int j = 0; j < run; ++j) {
      const int k = (threadIdx.x % 4 * run) + j;
      x[i] |= bits(a_at(group + (i % 2 * 8), k + (i / 2 * 4 * run))) << (32 / run * j);
      if (i < 2) y[i] |= bits(b_at(k + (i * 4 * run), group)) << (32 / run * j);
    }
  }
}

__global__ void multiply_tensor_floats(int* out) {
  unsigned x[4];
  unsigned y[2];
  float d[4];
  load_sums(d);
  fill_operands(x, y, 1, [](int value) { return __float_as_uint(value); });
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, "
      "%9}, {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  store_sums(out, d);
}

__global__ void multiply_bytes(int* out) {
  unsigned x[4];
  unsigned y[2];
  int d[4];
  load_sums(d);
  fill_operands(x, y, 4, [](int value) { return static_cast<unsigned>(value); });
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, "
      "%9}, {%0, %1, %2, %3};"
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
      : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  store_sums(out, d);
}

}  // namespace

SCENARIO(wmma_products) {
  check_wmma<half, float, 16, 16, 16>();
  check_wmma<half, half, 32, 8, 16>();
  check_wmma<__nv_bfloat16, float, 8, 32, 16>();
  check_wmma<float, float, 16, 16, 8, wmma::precision::tf32>();
  check_wmma<double, double, 8, 8, 4>();
  check_wmma<signed char, int, 16, 16, 16>();

  const OnDevice<float> out(256);
  number_accumulator<<<1, 32>>>(out);
  show("accumulator", out.fetch());
}

SCENARIO(mma_products) {
  for (const auto& [kernel, depth] :
       {std::pair(&multiply_halves, 16), std::pair(&multiply_tensor_floats, 8),
        std::pair(&multiply_bytes, 32)}) {
    const OnDevice<int> out(128);
    kernel<<<1, 32>>>(out);
    const std::vector<int> got = out.fetch();
    for (int i = 0; i < 128; ++i) EXPECT(got[i] == product_at(i / 8, i % 8, depth));
  }
}
