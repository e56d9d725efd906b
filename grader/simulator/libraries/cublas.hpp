// What the files of cuBLAS share. Each routine is written once, for every type of element.
#pragma once

#include "simulator/libraries/routine.hpp"

namespace gpulab::libraries {

// NOLINTBEGIN(performance-enum-size): these are passed as cuBLAS's own enums.
enum class BlasStatus : int {
  success = 0,
  not_initialized = 1,
  invalid_value = 7,
  mapping_error = 11,
  execution_failed = 13
};
enum class Transpose : int { no, yes, conjugate };
enum class FillMode : int { lower, upper };
enum class Diagonal : int { stored, unit };
enum class Side : int { left, right };
// NOLINTEND(performance-enum-size)

// A cublasHandle_t points to one.
struct BlasHandle {
  Handle stream = 0;
  int pointer_mode = 0;  // 1 if scalars and results are in device memory.
  int math_mode = 0;
};

// One exported name of a routine.
struct Variant {
  const char* name;
  Element element;
};

// Alpha or beta. It is read at the call if it is on the host, and otherwise when the routine runs.
class Scalar {
 public:
  Scalar(const BlasHandle* handle, const void* pointer, Element element);

  [[nodiscard]] Number value(Operands& operands) const {
    return value_ ? *value_ : operands.read(view_).at(0, 0);
  }

 private:
  View view_;
  std::optional<Number> value_;
};

View vector_view(const void* pointer, Element element, Index count, Index step);
// `rows` and `columns` are the matrix's once it has been transposed.
View matrix_view(const void* pointer, Element element, Index rows, Index columns, Index leading,
                 Transpose transpose = Transpose::no);
bool has_room(const View& matrix);  // Whether the sizes and the leading dimension are valid.
Matrix applied(Transpose transpose, Matrix matrix);

// Writes alpha x values + beta x target to `target`. With beta 0, the target is not read.
void accumulate(Operands& operands, Number alpha, Matrix values, Number beta, const View& target);

// Queues the work, unless the handle or the arguments are wrong.
BlasStatus queue_blas(const Variant& variant, const BlasHandle* handle, bool are_arguments_valid,
                      std::initializer_list<View> used, std::function<void(Operands&)> work,
                      cudart::Then then = cudart::Then::returns);

template <const Variant& Named, auto Routine>
struct Bound;

template <const Variant& Named, typename... Arguments,
          BlasStatus (*Routine)(const Variant&, Arguments...)>
struct Bound<Named, Routine> {
  static BlasStatus call(Arguments... arguments) { return Routine(Named, arguments...); }
};

}  // namespace gpulab::libraries

// NOLINTBEGIN(bugprone-macro-parentheses): these declare names.

// The headers turn most names into NAME_v2. Then `suffix` is _v2, and otherwise it is empty.
#define EXPORT_BLAS(name, suffix, element, routine)                                               \
  constexpr Variant variant_##name{"cublas" #name,                                                \
                                   Element::element}; /* NOLINT(readability-identifier-naming) */ \
  EXPORT_INSTANCE(cublas##name##suffix, Bound<variant_##name, routine>::call)
#define EXPORT_REAL_BLAS(name, suffix, routine) \
  EXPORT_BLAS(S##name, suffix, f32, routine) EXPORT_BLAS(D##name, suffix, f64, routine)
#define EXPORT_COMPLEX_BLAS(name, suffix, routine) \
  EXPORT_BLAS(C##name, suffix, c32, routine) EXPORT_BLAS(Z##name, suffix, c64, routine)
#define EXPORT_ALL_BLAS(name, suffix, routine) \
  EXPORT_REAL_BLAS(name, suffix, routine) EXPORT_COMPLEX_BLAS(name, suffix, routine)

// NOLINTEND(bugprone-macro-parentheses)
