// Level 1 of cuBLAS: routines on vectors.
#include "simulator/libraries/cublas.hpp"

namespace gpulab::libraries {
namespace {

BlasStatus axpy(const Variant& variant, const BlasHandle* handle, int n, const void* alpha,
                const void* x, int x_step, void* y, int y_step) {
  const View from = vector_view(x, variant.element, n, x_step);
  const View to = vector_view(y, variant.element, n, y_step);
  return queue_blas(variant, handle, true, {from, to},
                    [=, factor = Scalar(handle, alpha, variant.element)](Operands& operands) {
                      accumulate(operands, factor.value(operands), operands.read(from), 1, to);
                    });
}

// Programs scale by 0 to clear new memory, so then the old values do not count as used.
template <bool HasRealFactor>
BlasStatus scal(const Variant& variant, const BlasHandle* handle, int n, const void* alpha, void* x,
                int step) {
  const View vector = vector_view(x, variant.element, step > 0 ? n : 0, step);
  const Scalar factor(handle, alpha,
                      HasRealFactor ? real_type_of(variant.element) : variant.element);
  return queue_blas(variant, handle, true, {vector}, [=](Operands& operands) {
    const Number value = factor.value(operands);
    accumulate(operands, value, operands.read(vector, value != 0.0), 0, vector);
  });
}

template <bool Swaps>
BlasStatus move_vector(const Variant& variant, const BlasHandle* handle, int n, void* x, int x_step,
                       void* y, int y_step) {
  const View from = vector_view(x, variant.element, n, x_step);
  const View to = vector_view(y, variant.element, n, y_step);
  return queue_blas(variant, handle, true, {from, to}, [=](Operands& operands) {
    const Matrix values = operands.read(from, false);
    if (Swaps) operands.write(from, operands.read(to, false));
    operands.write(to, values);
  });
}

BlasStatus rot(const Variant& variant, const BlasHandle* handle, int n, void* x, int x_step,
               void* y, int y_step, const void* c, const void* s) {
  const View first = vector_view(x, variant.element, n, x_step);
  const View second = vector_view(y, variant.element, n, y_step);
  const Scalar cosine(handle, c, variant.element);
  const Scalar sine(handle, s, variant.element);
  return queue_blas(variant, handle, true, {first, second}, [=](Operands& operands) {
    const Matrix old = operands.read(first);
    accumulate(operands, sine.value(operands), operands.read(second), cosine.value(operands),
               first);
    accumulate(operands, -sine.value(operands), old, cosine.value(operands), second);
  });
}

// If the result is wanted on the host, the call waits for it.
BlasStatus reduce(const Variant& variant, const BlasHandle* handle,
                  std::initializer_list<View> used, void* result, Element result_type,
                  std::function<Number(Operands&)> compute) {
  const bool is_on_host = handle != nullptr && handle->pointer_mode == 0;
  return queue_blas(
      variant, handle, result != nullptr, used,
      [=, compute = std::move(compute)](Operands& operands) {
        Matrix value(1, 1);
        value.at(0, 0) = compute(operands);
        if (is_on_host) {
          store_number(result, result_type, value.at(0, 0));
        } else {
          operands.write(vector_view(result, result_type, 1, 1), value);
        }
      },
      is_on_host ? cudart::Then::waits : cudart::Then::returns);
}

template <Transpose First>
BlasStatus dot(const Variant& variant, const BlasHandle* handle, int n, const void* x, int x_step,
               const void* y, int y_step, void* result) {
  const View first = vector_view(x, variant.element, n, x_step);
  const View second = vector_view(y, variant.element, n, y_step);
  return reduce(variant, handle, {first, second}, result, variant.element, [=](Operands& operands) {
    return product(applied(First, operands.read(first)), operands.read(second)).at(0, 0);
  });
}

// BLAS takes this for the size of a complex number.
double taxicab(Number value) { return std::abs(value.real()) + std::abs(value.imag()); }

enum class Summary : U8 { length, sum_of_sizes, largest, smallest };

// A position is counted from 1.
double summarised(const std::vector<Number>& values, Summary summary) {
  if (summary == Summary::largest || summary == Summary::smallest) {
    const auto found = summary == Summary::largest ? std::ranges::max_element(values, {}, taxicab)
                                                   : std::ranges::min_element(values, {}, taxicab);
    return values.empty() ? 0 : static_cast<double>(found - values.begin() + 1);
  }
  long double sum = 0;
  for (const Number value : values)
    sum +=
        summary == Summary::length ? std::norm(std::complex<long double>(value)) : taxicab(value);
  return static_cast<double>(summary == Summary::length ? std::sqrt(sum) : sum);
}

template <Summary Wanted>
BlasStatus summarise(const Variant& variant, const BlasHandle* handle, int n, const void* x,
                     int step, void* result) {
  const View vector = vector_view(x, variant.element, step > 0 ? n : 0, step);
  return reduce(
      variant, handle, {vector}, result,
      Wanted >= Summary::largest ? Element::s32 : real_type_of(variant.element),
      [=](Operands& operands) { return summarised(operands.read(vector).values, Wanted); });
}

}  // namespace

EXPORT_ALL_BLAS(axpy, _v2, axpy)
EXPORT_ALL_BLAS(scal, _v2, scal<false>)
EXPORT_BLAS(Csscal, _v2, c32, scal<true>)
EXPORT_BLAS(Zdscal, _v2, c64, scal<true>)
EXPORT_ALL_BLAS(copy, _v2, move_vector<false>)
EXPORT_ALL_BLAS(swap, _v2, move_vector<true>)
EXPORT_REAL_BLAS(rot, _v2, rot)
EXPORT_REAL_BLAS(dot, _v2, dot<Transpose::yes>)
EXPORT_COMPLEX_BLAS(dotu, _v2, dot<Transpose::yes>)
EXPORT_COMPLEX_BLAS(dotc, _v2, dot<Transpose::conjugate>)

#define EXPORT_SUMMARIES(real_prefix, letter, element)                           \
  EXPORT_BLAS(real_prefix##nrm2, _v2, element, summarise<Summary::length>)       \
  EXPORT_BLAS(real_prefix##asum, _v2, element, summarise<Summary::sum_of_sizes>) \
  EXPORT_BLAS(I##letter##amax, _v2, element, summarise<Summary::largest>)        \
  EXPORT_BLAS(I##letter##amin, _v2, element, summarise<Summary::smallest>)

EXPORT_SUMMARIES(S, s, f32)
EXPORT_SUMMARIES(D, d, f64)
EXPORT_SUMMARIES(Sc, c, c32)
EXPORT_SUMMARIES(Dz, z, c64)

}  // namespace gpulab::libraries
