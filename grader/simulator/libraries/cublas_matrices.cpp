// Levels 2 and 3 of cuBLAS, and its extensions: routines on matrices. Parameters have the names
// that BLAS gives them.
#include "simulator/libraries/cublas.hpp"

namespace gpulab::libraries {
namespace {

// A matrix as a routine uses it: perhaps transposed, and perhaps stored as only one triangle.
struct Factor {
  View view;
  Transpose transpose = Transpose::no;
  bool is_symmetric = false;

  [[nodiscard]] bool is_valid() const {
    return transpose >= Transpose::no && transpose <= Transpose::conjugate && has_room(view);
  }
  [[nodiscard]] bool is_lower() const {
    return view.part.has_lower == (transpose == Transpose::no);
  }

  [[nodiscard]] Matrix read(Operands& operands) const {
    Matrix matrix = operands.read(view);
    for (Index i = 0; !view.part.has_diagonal && i < matrix.rows; ++i) matrix.at(i, i) = 1;
    for (Index i = 0; is_symmetric && i < matrix.rows; ++i) {
      for (Index j = 0; j < i; ++j) matrix.at(j, i) = matrix.at(i, j) += matrix.at(j, i);
    }
    return applied(transpose, std::move(matrix));
  }
};

Factor general(const void* a, Element element, Index rows, Index columns, int lda,
               Transpose transpose = Transpose::no) {
  return {matrix_view(a, element, rows, columns, lda, transpose), transpose};
}

Factor triangular(const void* a, Element element, int n, int lda, FillMode fill,
                  Transpose transpose = Transpose::no, Diagonal diagonal = Diagonal::stored) {
  Factor factor = general(a, element, n, n, lda, transpose);
  factor.view.part = {fill == FillMode::lower, diagonal == Diagonal::stored,
                      fill != FillMode::lower};
  return factor;
}

Factor symmetric(const void* a, Element element, int n, int lda, FillMode fill) {
  return {triangular(a, element, n, lda, fill).view, Transpose::no, true};
}

// target = alpha x left x right + beta x target
struct Product {
  Factor left;
  Factor right;
  View target;

  void compute(Operands& operands, Number alpha, Number beta) const {
    if (target.rows == 0 || target.columns == 0) return;
    Matrix values(0, 0);
    if (alpha != 0.0) {
      const Matrix first = left.read(operands);
      operands.add_flops(2.0 * static_cast<double>(first.rows * first.columns) *
                         static_cast<double>(target.columns));
      values = product(first, right.read(operands));
    } else {
      values = {target.rows, target.columns};
    }
    accumulate(operands, alpha, std::move(values), beta, target);
  }
};

// Where a routine has no alpha or no beta, it has these values.
struct Scalars {
  std::optional<Scalar> alpha;
  std::optional<Scalar> beta;
  double usual_beta = 0;
};

Scalars scalars(const Variant& variant, const BlasHandle* handle, const void* alpha,
                const void* beta) {
  return {Scalar(handle, alpha, variant.element), Scalar(handle, beta, variant.element)};
}

BlasStatus multiply(const Variant& variant, const BlasHandle* handle, bool is_valid,
                    const Scalars& given, const Product& wanted) {
  return queue_blas(variant, handle, is_valid, {wanted.left.view, wanted.right.view, wanted.target},
                    [=](Operands& operands) {
                      wanted.compute(operands, given.alpha ? given.alpha->value(operands) : 1,
                                     given.beta ? given.beta->value(operands) : given.usual_beta);
                    });
}

BlasStatus gemv(const Variant& variant, const BlasHandle* handle, Transpose transpose, int m, int n,
                const void* alpha, const void* a, int lda, const void* x, int incx,
                const void* beta, void* y, int incy) {
  if (transpose != Transpose::no) std::swap(m, n);
  const Factor matrix = general(a, variant.element, m, n, lda, transpose);
  return multiply(variant, handle, matrix.is_valid() && incx != 0 && incy != 0,
                  scalars(variant, handle, alpha, beta),
                  {matrix,
                   {vector_view(x, variant.element, n, incx)},
                   vector_view(y, variant.element, n > 0 ? m : 0, incy)});
}

BlasStatus symv(const Variant& variant, const BlasHandle* handle, FillMode fill, int n,
                const void* alpha, const void* a, int lda, const void* x, int incx,
                const void* beta, void* y, int incy) {
  const Factor matrix = symmetric(a, variant.element, n, lda, fill);
  return multiply(variant, handle, matrix.is_valid() && incx != 0 && incy != 0,
                  scalars(variant, handle, alpha, beta),
                  {matrix,
                   {vector_view(x, variant.element, n, incx)},
                   vector_view(y, variant.element, n, incy)});
}

BlasStatus trmv(const Variant& variant, const BlasHandle* handle, FillMode fill,
                Transpose transpose, Diagonal diagonal, int n, const void* a, int lda, void* x,
                int incx) {
  const Factor matrix = triangular(a, variant.element, n, lda, fill, transpose, diagonal);
  const View vector = vector_view(x, variant.element, n, incx);
  return multiply(variant, handle, matrix.is_valid() && incx != 0, {}, {matrix, {vector}, vector});
}

template <Transpose Second>
BlasStatus ger(const Variant& variant, const BlasHandle* handle, int m, int n, const void* alpha,
               const void* x, int incx, const void* y, int incy, void* a, int lda) {
  const View matrix = matrix_view(a, variant.element, m, n, lda);
  return multiply(variant, handle, has_room(matrix) && incx != 0 && incy != 0,
                  {Scalar(handle, alpha, variant.element), {}, 1},
                  {{vector_view(x, variant.element, m, incx)},
                   {vector_view(y, variant.element, n, incy), Second},
                   matrix});
}

BlasStatus syr(const Variant& variant, const BlasHandle* handle, FillMode fill, int n,
               const void* alpha, const void* x, int incx, void* a, int lda) {
  const View matrix = triangular(a, variant.element, n, lda, fill).view;
  const View vector = vector_view(x, variant.element, n, incx);
  return multiply(variant, handle, has_room(matrix) && incx != 0,
                  {Scalar(handle, alpha, variant.element), {}, 1},
                  {{vector}, {vector, Transpose::yes}, matrix});
}

BlasStatus multiply_on(Side side, const Variant& variant, const BlasHandle* handle,
                       const Scalars& given, const Factor& square, const Factor& other,
                       const View& target) {
  return multiply(
      variant, handle, square.is_valid() && other.is_valid() && has_room(target), given,
      side == Side::left ? Product{square, other, target} : Product{other, square, target});
}

BlasStatus symm(const Variant& variant, const BlasHandle* handle, Side side, FillMode fill, int m,
                int n, const void* alpha, const void* a, int lda, const void* b, int ldb,
                const void* beta, void* c, int ldc) {
  return multiply_on(side, variant, handle, scalars(variant, handle, alpha, beta),
                     symmetric(a, variant.element, side == Side::left ? m : n, lda, fill),
                     general(b, variant.element, m, n, ldb),
                     matrix_view(c, variant.element, m, n, ldc));
}

BlasStatus trmm(const Variant& variant, const BlasHandle* handle, Side side, FillMode fill,
                Transpose transpose, Diagonal diagonal, int m, int n, const void* alpha,
                const void* a, int lda, const void* b, int ldb, void* c, int ldc) {
  return multiply_on(
      side, variant, handle, {Scalar(handle, alpha, variant.element)},
      triangular(a, variant.element, side == Side::left ? m : n, lda, fill, transpose, diagonal),
      general(b, variant.element, m, n, ldb), matrix_view(c, variant.element, m, n, ldc));
}

BlasStatus syrk(const Variant& variant, const BlasHandle* handle, FillMode fill,
                Transpose transpose, int n, int k, const void* alpha, const void* a, int lda,
                const void* beta, void* c, int ldc) {
  const Factor matrix = general(a, variant.element, n, k, lda, transpose);
  return multiply_on(Side::left, variant, handle, scalars(variant, handle, alpha, beta), matrix,
                     {matrix.view, transpose == Transpose::no ? Transpose::yes : Transpose::no},
                     triangular(c, variant.element, n, ldc, fill).view);
}

BlasStatus solve(const Variant& variant, const BlasHandle* handle, bool is_valid, Side side,
                 const std::optional<Scalar>& alpha, const Factor& triangle, const View& target) {
  return queue_blas(variant, handle, is_valid && triangle.is_valid(), {triangle.view, target},
                    [=](Operands& operands) {
                      const Matrix known = triangle.read(operands);
                      const Matrix right = operands.read(target);
                      operands.add_flops(static_cast<double>(known.rows) *
                                         static_cast<double>(right.values.size()));
                      accumulate(operands, alpha ? alpha->value(operands) : 1,
                                 side == Side::left
                                     ? solved(known, triangle.is_lower(), right)
                                     : transposed(solved(transposed(known), !triangle.is_lower(),
                                                         transposed(right))),
                                 0, target);
                    });
}

BlasStatus trsv(const Variant& variant, const BlasHandle* handle, FillMode fill,
                Transpose transpose, Diagonal diagonal, int n, const void* a, int lda, void* x,
                int incx) {
  return solve(variant, handle, incx != 0, Side::left, {},
               triangular(a, variant.element, n, lda, fill, transpose, diagonal),
               vector_view(x, variant.element, n, incx));
}

BlasStatus trsm(const Variant& variant, const BlasHandle* handle, Side side, FillMode fill,
                Transpose transpose, Diagonal diagonal, int m, int n, const void* alpha,
                const void* a, int lda, void* b, int ldb) {
  const View target = matrix_view(b, variant.element, m, n, ldb);
  return solve(
      variant, handle, has_room(target), side, Scalar(handle, alpha, variant.element),
      triangular(a, variant.element, side == Side::left ? m : n, lda, fill, transpose, diagonal),
      target);
}

// A matrix whose factor is 0 is not read.
BlasStatus geam(const Variant& variant, const BlasHandle* handle, Transpose transa,
                Transpose transb, int m, int n, const void* alpha, const void* a, int lda,
                const void* beta, const void* b, int ldb, void* c, int ldc) {
  const std::array terms{std::pair(Scalar(handle, alpha, variant.element),
                                   general(a, variant.element, m, n, lda, transa)),
                         std::pair(Scalar(handle, beta, variant.element),
                                   general(b, variant.element, m, n, ldb, transb))};
  const View target = matrix_view(c, variant.element, m, n, ldc);
  return queue_blas(variant, handle,
                    terms[0].second.is_valid() && terms[1].second.is_valid() && has_room(target),
                    {terms[0].second.view, terms[1].second.view, target}, [=](Operands& operands) {
                      Matrix sums(m, n);
                      for (const auto& [scalar, matrix] : terms) {
                        const Number factor = scalar.value(operands);
                        if (factor == 0.0) continue;
                        std::ranges::transform(
                            sums.values, matrix.read(operands).values, sums.values.begin(),
                            [&](Number sum, Number value) { return sum + times(factor, value); });
                      }
                      operands.write(target, sums);
                    });
}

BlasStatus dgmm(const Variant& variant, const BlasHandle* handle, Side side, int m, int n,
                const void* a, int lda, const void* x, int incx, void* c, int ldc) {
  const View from = matrix_view(a, variant.element, m, n, lda);
  const View to = matrix_view(c, variant.element, m, n, ldc);
  const View diagonal = vector_view(x, variant.element, side == Side::left ? m : n, incx);
  return queue_blas(variant, handle, has_room(from) && has_room(to), {from, diagonal, to},
                    [=](Operands& operands) {
                      Matrix values = operands.read(from);
                      const Matrix factors = operands.read(diagonal);
                      for (Index j = 0; j < n; ++j) {
                        for (Index i = 0; i < m; ++i)
                          values.at(i, j) =
                              times(values.at(i, j), factors.at(side == Side::left ? i : j, 0));
                      }
                      operands.write(to, values);
                    });
}

// The matrices A, B or C of a batch of products.
struct Batch {
  const void* start;
  Element element;
  int leading;
  std::optional<long long> stride = 0;  // With none, `start` is an array of pointers on the device.

  [[nodiscard]] U64 address(Operands& operands, int index) const {
    if (stride) return address_of(start) + static_cast<U64>(*stride * index * size_of(element));
    U64 pointer = 0;
    operands.read_bytes(
        {address_of(start) + (sizeof pointer * static_cast<U64>(index)), sizeof pointer}, &pointer);
    return pointer;
  }
};

struct GemmSizes {
  Transpose transa;
  Transpose transb;
  int m;
  int n;
  int k;
};

// The variant's element is the type of alpha and beta.
BlasStatus multiply_batch(const Variant& variant, const BlasHandle* handle, const GemmSizes& sizes,
                          const void* alpha, const Batch& a, const Batch& b, const void* beta,
                          const Batch& c, int count = 1) {
  const auto [transa, transb, m, n, k] = sizes;
  const Product first{general(a.start, a.element, m, k, a.leading, transa),
                      general(b.start, b.element, k, n, b.leading, transb),
                      matrix_view(c.start, c.element, m, n, c.leading)};
  const bool is_valid =
      first.left.is_valid() && first.right.is_valid() && has_room(first.target) && count >= 0;
  return queue_blas(
      variant, handle, is_valid, {first.left.view, first.right.view, first.target},
      [=, factors = std::pair(Scalar(handle, alpha, variant.element),
                              Scalar(handle, beta, variant.element))](Operands& operands) {
        for (int i = 0; i < count; ++i) {
          Product one = first;
          one.left.view.address = a.address(operands, i);
          one.right.view.address = b.address(operands, i);
          one.target.address = c.address(operands, i);
          one.compute(operands, factors.first.value(operands), factors.second.value(operands));
        }
      });
}

BlasStatus gemm(const Variant& variant, const BlasHandle* handle, Transpose transa,
                Transpose transb, int m, int n, int k, const void* alpha, const void* a, int lda,
                const void* b, int ldb, const void* beta, void* c, int ldc) {
  const Element type = variant.element;
  return multiply_batch(variant, handle, {transa, transb, m, n, k}, alpha, {a, type, lda},
                        {b, type, ldb}, beta, {c, type, ldc});
}

BlasStatus gemm_batched(const Variant& variant, const BlasHandle* handle, Transpose transa,
                        Transpose transb, int m, int n, int k, const void* alpha, const void* a,
                        int lda, const void* b, int ldb, const void* beta, void* c, int ldc,
                        int count) {
  const Element type = variant.element;
  return multiply_batch(variant, handle, {transa, transb, m, n, k}, alpha, {a, type, lda, {}},
                        {b, type, ldb, {}}, beta, {c, type, ldc, {}}, count);
}

BlasStatus gemm_strided(const Variant& variant, const BlasHandle* handle, Transpose transa,
                        Transpose transb, int m, int n, int k, const void* alpha, const void* a,
                        int lda, long long a_stride, const void* b, int ldb, long long b_stride,
                        const void* beta, void* c, int ldc, long long c_stride, int count) {
  const Element type = variant.element;
  return multiply_batch(variant, handle, {transa, transb, m, n, k}, alpha, {a, type, lda, a_stride},
                        {b, type, ldb, b_stride}, beta, {c, type, ldc, c_stride}, count);
}

// `compute_type` is a cublasComputeType_t. It gives the type of alpha and beta.
Variant mixed_variant(const char* name, int compute_type, Element result) {
  if (real_type_of(result) != result) return {name, result};
  const std::map<int, Element> others{{64, Element::f16}, {65, Element::f16}, {70, Element::f64},
                                      {71, Element::f64}, {79, Element::f64}, {72, Element::s32},
                                      {73, Element::s32}};
  return {name, others.contains(compute_type) ? others.at(compute_type) : Element::f32};
}

}  // namespace

EXPORT_ALL_BLAS(gemv, _v2, gemv)
EXPORT_ALL_BLAS(symv, _v2, symv)
EXPORT_ALL_BLAS(trmv, _v2, trmv)
EXPORT_ALL_BLAS(trsv, _v2, trsv)
EXPORT_REAL_BLAS(ger, _v2, ger<Transpose::yes>)
EXPORT_COMPLEX_BLAS(geru, _v2, ger<Transpose::yes>)
EXPORT_COMPLEX_BLAS(gerc, _v2, ger<Transpose::conjugate>)
EXPORT_ALL_BLAS(syr, _v2, syr)
EXPORT_ALL_BLAS(symm, _v2, symm)
EXPORT_ALL_BLAS(trmm, _v2, trmm)
EXPORT_ALL_BLAS(syrk, _v2, syrk)
EXPORT_ALL_BLAS(trsm, _v2, trsm)
EXPORT_ALL_BLAS(geam, , geam)
EXPORT_ALL_BLAS(dgmm, , dgmm)
EXPORT_ALL_BLAS(gemm, _v2, gemm)
EXPORT_ALL_BLAS(gemmBatched, , gemm_batched)
EXPORT_ALL_BLAS(gemmStridedBatched, , gemm_strided)
EXPORT_BLAS(Hgemm, , f16, gemm)
EXPORT_BLAS(HgemmBatched, , f16, gemm_batched)
EXPORT_BLAS(HgemmStridedBatched, , f16, gemm_strided)

EXPORT BlasStatus cublasSgemmEx(const BlasHandle* handle, Transpose transa, Transpose transb, int m,
                                int n, int k, const void* alpha, const void* a, Element a_type,
                                int lda, const void* b, Element b_type, int ldb, const void* beta,
                                void* c, Element c_type, int ldc) {
  return multiply_batch({"cublasSgemmEx", Element::f32}, handle, {transa, transb, m, n, k}, alpha,
                        {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc});
}

EXPORT BlasStatus cublasGemmEx(const BlasHandle* handle, Transpose transa, Transpose transb, int m,
                               int n, int k, const void* alpha, const void* a, Element a_type,
                               int lda, const void* b, Element b_type, int ldb, const void* beta,
                               void* c, Element c_type, int ldc, int compute_type) {
  return multiply_batch(mixed_variant("cublasGemmEx", compute_type, c_type), handle,
                        {transa, transb, m, n, k}, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta,
                        {c, c_type, ldc});
}

EXPORT BlasStatus cublasGemmBatchedEx(const BlasHandle* handle, Transpose transa, Transpose transb,
                                      int m, int n, int k, const void* alpha, const void* a,
                                      Element a_type, int lda, const void* b, Element b_type,
                                      int ldb, const void* beta, void* c, Element c_type, int ldc,
                                      int count, int compute_type) {
  return multiply_batch(mixed_variant("cublasGemmBatchedEx", compute_type, c_type), handle,
                        {transa, transb, m, n, k}, alpha, {a, a_type, lda, {}},
                        {b, b_type, ldb, {}}, beta, {c, c_type, ldc, {}}, count);
}

EXPORT BlasStatus cublasGemmStridedBatchedEx(const BlasHandle* handle, Transpose transa,
                                             Transpose transb, int m, int n, int k,
                                             const void* alpha, const void* a, Element a_type,
                                             int lda, long long a_stride, const void* b,
                                             Element b_type, int ldb, long long b_stride,
                                             const void* beta, void* c, Element c_type, int ldc,
                                             long long c_stride, int count, int compute_type) {
  return multiply_batch(mixed_variant("cublasGemmStridedBatchedEx", compute_type, c_type), handle,
                        {transa, transb, m, n, k}, alpha, {a, a_type, lda, a_stride},
                        {b, b_type, ldb, b_stride}, beta, {c, c_type, ldc, c_stride}, count);
}

}  // namespace gpulab::libraries
