// The handles of cuBLAS, and its calls that copy vectors and matrices.
#include "simulator/libraries/cublas.hpp"

#include "simulator/cudart/operations.hpp"
#include "support/real_function.hpp"

namespace gpulab::libraries {
namespace {

using cudart::Direction;

cudart::Owned<BlasHandle>& blas_handles() {
  static auto* const handles =
      new cudart::Owned<BlasHandle>;  // Never destroyed: destructors use them.
  return *handles;
}

bool is_live(const BlasHandle* handle) {
  const std::scoped_lock lock(cudart::runtime().mutex);
  return blas_handles().contains(handle);
}

template <auto Member, typename T>
BlasStatus set_setting(BlasHandle* handle, T value) {
  if (!is_live(handle)) return BlasStatus::not_initialized;
  handle->*Member = value;
  return BlasStatus::success;
}

template <auto Member, typename T>
BlasStatus get_setting(const BlasHandle* handle, T* value) {
  if (!is_live(handle)) return BlasStatus::not_initialized;
  return cudart::give(value, handle->*Member) == Error::success ? BlasStatus::success
                                                                : BlasStatus::invalid_value;
}

// A vector is copied as a matrix of one row, whose leading dimension is its step.
BlasStatus copy_matrix(const char* call, Direction direction, int rows, int columns,
                       int element_bytes, const void* from, int from_leading, void* to,
                       int to_leading, std::optional<Handle> stream = {}) {
  if (rows < 0 || columns < 0 || element_bytes <= 0 || from_leading <= 0 || to_leading <= 0)
    return BlasStatus::invalid_value;
  const auto bytes = [&](int count) {
    return static_cast<U64>(count) * static_cast<U64>(element_bytes);
  };
  cudart::Copy copy{call,
                    {address_of(to), bytes(to_leading)},
                    {address_of(from), bytes(from_leading)},
                    {bytes(rows), static_cast<U64>(columns), 1},
                    direction};
  if (rows == from_leading && rows == to_leading) {
    copy.to.pitch = copy.from.pitch = copy.extent.width *= std::exchange(copy.extent.height, 1);
  }
  const Error error =
      serve_library([&](Runtime& state) { return start_copy(state, copy, stream); });
  return error == Error::success ? BlasStatus::success : BlasStatus::mapping_error;
}

}  // namespace

Scalar::Scalar(const BlasHandle* handle, const void* pointer, Element element)
    : view_{address_of(pointer), element, 1} {
  if (is_live(handle) && handle->pointer_mode == 0)
    value_ = pointer != nullptr ? load_number(pointer, element) : 0;
}

// With a negative step, a vector runs backwards from its last element.
View vector_view(const void* pointer, Element element, Index count, Index step) {
  count = std::max<Index>(count, 0);
  const Index first = step < 0 && count > 0 ? (1 - count) * step : 0;
  return {address_of(pointer) + static_cast<U64>(first * size_of(element)), element, count, 1,
          step};
}

View matrix_view(const void* pointer, Element element, Index rows, Index columns, Index leading,
                 Transpose transpose) {
  if (transpose != Transpose::no) std::swap(rows, columns);
  return {address_of(pointer), element, rows, columns, 1, leading};
}

bool has_room(const View& matrix) {
  return matrix.rows >= 0 && matrix.columns >= 0 &&
         matrix.column_step >= std::max<Index>(matrix.rows, 1);
}

Matrix applied(Transpose transpose, Matrix matrix) {
  if (transpose == Transpose::no) return matrix;
  if (transpose == Transpose::conjugate) matrix = conjugated(std::move(matrix));
  return transposed(matrix);
}

void accumulate(Operands& operands, Number alpha, Matrix values, Number beta, const View& target) {
  for (Number& value : values.values) value = times(alpha, value);
  if (beta != 0.0) {
    std::ranges::transform(values.values, operands.read(target).values, values.values.begin(),
                           [&](Number value, Number old) { return value + times(beta, old); });
  }
  operands.write(target, values);
}

BlasStatus queue_blas(const Variant& variant, const BlasHandle* handle, bool are_arguments_valid,
                      std::initializer_list<View> used, std::function<void(Operands&)> work,
                      cudart::Then then) {
  if (!is_live(handle)) return BlasStatus::not_initialized;
  if (!are_arguments_valid) return BlasStatus::invalid_value;
  std::vector<Span> spans(used.size());
  try {
    std::ranges::transform(used, spans.begin(), &View::span);
  } catch (const ptx::Unsupported& lack) {
    cudart::exit_as_unsupported(lack.what());
  }
  return queue_routine(variant.name, handle->stream, spans, std::move(work), then) == Error::success
             ? BlasStatus::success
             : BlasStatus::execution_failed;
}

EXPORT BlasStatus cublasCreate_v2(BlasHandle** handle) {
  const Error error = serve_library([&](Runtime& state) {
    const Error refused = check_unsafe_call(state);
    return refused == Error::success
               ? cudart::give(handle, blas_handles().adopt(std::make_unique<BlasHandle>()))
               : refused;
  });
  return error == Error::success ? BlasStatus::success : BlasStatus::not_initialized;
}

// It frees device memory, and so waits for the device.
EXPORT BlasStatus cublasDestroy_v2(const BlasHandle* handle) {
  Runtime& state = cudart::runtime();
  const std::scoped_lock lock(state.mutex);
  if (!blas_handles().destroy(handle)) return BlasStatus::not_initialized;
  serve_library([](Runtime& waiting) { return waiting.wait_for_device(); });
  return BlasStatus::success;
}

EXPORT_INSTANCE(cublasSetStream_v2, set_setting<&BlasHandle::stream, Handle>)
EXPORT_INSTANCE(cublasGetStream_v2, get_setting<&BlasHandle::stream, Handle>)
EXPORT_INSTANCE(cublasSetPointerMode_v2, set_setting<&BlasHandle::pointer_mode, int>)
EXPORT_INSTANCE(cublasGetPointerMode_v2, get_setting<&BlasHandle::pointer_mode, int>)
EXPORT_INSTANCE(cublasSetMathMode, set_setting<&BlasHandle::math_mode, int>)
EXPORT_INSTANCE(cublasGetMathMode, get_setting<&BlasHandle::math_mode, int>)

// These two only tune a real GPU.
EXPORT BlasStatus cublasSetWorkspace_v2(const BlasHandle* handle) {
  return is_live(handle) ? BlasStatus::success : BlasStatus::not_initialized;
}
EXPORT_AS(cublasSetWorkspace_v2, cublasSetAtomicsMode)

EXPORT BlasStatus cublasGetVersion_v2(const BlasHandle* /*handle*/, int* version) {
  return REAL(cublasGetVersion_v2)(nullptr, version);
}

#define EXPORT_BLAS_COPIES(Way, direction)                                                        \
  EXPORT BlasStatus cublas##Way##Vector(int n, int size, const void* x, int x_step, void* y,      \
                                        int y_step) {                                             \
    return copy_matrix("cublas" #Way "Vector", direction, 1, n, size, x, x_step, y, y_step);      \
  }                                                                                               \
  EXPORT BlasStatus cublas##Way##VectorAsync(int n, int size, const void* x, int x_step, void* y, \
                                             int y_step, Handle stream) {                         \
    return copy_matrix("cublas" #Way "VectorAsync", direction, 1, n, size, x, x_step, y, y_step,  \
                       stream);                                                                   \
  }                                                                                               \
  EXPORT BlasStatus cublas##Way##Matrix(int m, int n, int size, const void* a, int lda, void* b,  \
                                        int ldb) {                                                \
    return copy_matrix("cublas" #Way "Matrix", direction, m, n, size, a, lda, b, ldb);            \
  }                                                                                               \
  EXPORT BlasStatus cublas##Way##MatrixAsync(int m, int n, int size, const void* a, int lda,      \
                                             void* b, int ldb, Handle stream) {                   \
    return copy_matrix("cublas" #Way "MatrixAsync", direction, m, n, size, a, lda, b, ldb,        \
                       stream);                                                                   \
  }

EXPORT_BLAS_COPIES(Set, Direction::to_device)
EXPORT_BLAS_COPIES(Get, Direction::to_host)

}  // namespace gpulab::libraries
