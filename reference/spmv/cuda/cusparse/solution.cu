// A baseline: cuSPARSE, with its default algorithm and its preprocessing.
#include <cusparse.h>

#include <iostream>

#include "device.cuh"
#include "spmv.hpp"

namespace {

void check(cusparseStatus_t status, const char* doing) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error(std::string(doing) + ": " + cusparseGetErrorString(status));
}

template <typename T>
const T* upload(DeviceArray<T>& buffer, const T* from, std::size_t count) {
  T* to = buffer.reserve(count);
  copy_array(to, from, count);
  return to;
}

struct Buffers {
  DeviceArray<std::uint32_t> row_start;
  DeviceArray<std::uint32_t> column;
  DeviceArray<float> value;
  DeviceArray<float> now;
  DeviceArray<float> next;
  DeviceArray<char> scratch;
  cusparseHandle_t library = nullptr;
};

// The contract's functions take no context, so what lasts between calls has to live here.
Buffers buffers;

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  check(cusparseCreate(&buffers.library), "starting cuSPARSE");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() {
  cusparseDestroy(buffers.library);
  buffers = {};
}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) try {
  if (a.rows == 0) return 0;
  const std::uint32_t entries = a.row_start[a.rows];
  const CsrMatrix on_device{a.rows, a.columns, upload(buffers.row_start, a.row_start, a.rows + 1),
                            upload(buffers.column, a.column, entries),
                            upload(buffers.value, a.value, entries)};
  float* now = buffers.now.reserve(a.columns);
  float* next = buffers.next.reserve(a.rows);
  copy_array(now, x, a.columns);

  cusparseConstSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t from = nullptr;
  cusparseDnVecDescr_t to = nullptr;
  check(cusparseCreateConstCsr(&matrix, a.rows, a.columns, entries, on_device.row_start,
                               on_device.column, on_device.value, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F),
        "describing A");
  check(cusparseCreateDnVec(&from, a.columns, now, CUDA_R_32F), "describing x");
  check(cusparseCreateDnVec(&to, a.rows, next, CUDA_R_32F), "describing y");
  const auto with_operands = [&](auto function, auto last) {
    const float one = 1;
    const float zero = 0;
    return function(buffers.library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero,
                    to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last);
  };
  std::size_t bytes = 0;
  check(with_operands(cusparseSpMV_bufferSize, &bytes), "sizing the scratch space");
  char* scratch = buffers.scratch.reserve(bytes);
  check(with_operands(cusparseSpMV_preprocess, scratch), "preparing");
  for (; products > 0; --products, std::swap(now, next)) {
    check(cusparseDnVecSetValues(from, now), "naming x");
    check(cusparseDnVecSetValues(to, next), "naming y");
    check(with_operands(cusparseSpMV, scratch), "multiplying");
  }
  copy_array(y, now, a.rows);
  cusparseDestroyDnVec(to);
  cusparseDestroyDnVec(from);
  cusparseDestroySpMat(matrix);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
