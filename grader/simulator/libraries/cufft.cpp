// cuFFT: plans of one to three dimensions, in single and double precision, on one device.
#include <numeric>

#include "simulator/libraries/routine.hpp"

namespace gpulab::libraries {
namespace {

// NOLINTBEGIN(performance-enum-size): these are passed as cuFFT's own enums.
enum class FftStatus : int {
  success = 0,
  invalid_plan = 1,
  invalid_type = 3,
  invalid_value = 4,
  internal_error = 5,
  execution_failed = 6,
  invalid_size = 8
};
enum class FftType : int {
  none = 0,
  c2c = 0x29,
  r2c = 0x2a,
  c2r = 0x2c,
  z2z = 0x69,
  d2z = 0x6a,
  z2d = 0x6c
};
// NOLINTEND(performance-enum-size)

constexpr int forward_direction = -1;
constexpr int inverse_direction = 1;

// Where the elements of the input or the output lie.
struct FftLayout {
  std::vector<Index>
      embedding;  // The sizes of the array that holds one transform. Empty if it is dense.
  Index stride = 1;
  Index distance = 0;  // From one transform of the batch to the next.
};

struct FftPlan {
  FftType type = FftType::none;
  std::vector<Index> sizes;  // The last varies fastest.
  Index batch = 1;
  FftLayout input;
  FftLayout output;
  Handle stream = 0;
};

struct FftPlans {
  std::map<int, FftPlan> by_handle;
  int last_handle = 0;
};

FftPlans& fft_plans() {
  static auto* const plans = new FftPlans;  // Never destroyed: destructors use them.
  return *plans;
}

template <typename Work>
FftStatus with_plan(int handle, const Work& work) {
  const std::scoped_lock lock(cudart::runtime().mutex);
  const auto found = fft_plans().by_handle.find(handle);
  return found != fft_plans().by_handle.end() ? work(found->second) : FftStatus::invalid_plan;
}

std::pair<Element, Element> elements_of(FftType type) {
  const Element complex = type >= FftType::z2z ? Element::c64 : Element::c32;
  return {type == FftType::r2c || type == FftType::d2z ? real_type_of(complex) : complex,
          type == FftType::c2r || type == FftType::z2d ? real_type_of(complex) : complex};
}

Index count_of(std::span<const Index> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Index{1}, std::multiplies<>());
}

// The input or the output of one execution. The transform of real data is symmetric, so only the
// first half of each of its rows is stored.
class FftSide {
 public:
  FftSide(const FftPlan& plan, const FftLayout& layout, const void* pointer, Element element,
          bool is_in_place)
      : sizes_(plan.sizes),
        layout_(layout),
        first_{address_of(pointer), element, plan.sizes.back(), 1, layout.stride} {
    const bool has_real_side = elements_of(plan.type).first != elements_of(plan.type).second;
    const Index half = (sizes_.back() / 2) + 1;
    if (has_real_side && real_type_of(element) != element) first_.rows = half;
    if (!layout_.embedding.empty()) return;
    // Real rows are padded if the complex ones are to take their place.
    layout_.embedding = sizes_;
    layout_.embedding.back() =
        real_type_of(element) == element && is_in_place ? 2 * half : first_.rows;
    layout_.distance = count_of(layout_.embedding);
    first_.row_step = layout_.stride = 1;
  }

  [[nodiscard]] Index rows() const { return count_of(sizes_) / sizes_.back(); }

  [[nodiscard]] View row(Index transform, Index number) const {
    Index offset = 0;
    Index step = layout_.stride;
    for (std::size_t axis = sizes_.size() - 1; axis > 0; --axis) {
      step *= layout_.embedding[axis];
      offset += number % sizes_[axis - 1] * step;
      number /= sizes_[axis - 1];
    }
    View view = first_;
    view.address +=
        static_cast<U64>(((transform * layout_.distance) + offset) * size_of(view.element));
    return view;
  }

  [[nodiscard]] Span span(Index batch) const {
    const Span last = row(batch - 1, rows() - 1).span();
    return {first_.address, last.address + last.size_bytes - first_.address};
  }

 private:
  std::vector<Index> sizes_;
  FftLayout layout_;
  View first_;
};

// Fills in the halves of the rows that are not stored.
void mirror_rows(std::vector<Number>& values, const std::vector<Index>& sizes) {
  for (Index index = 0; index < count_of(sizes); ++index) {
    if (index % sizes.back() <= sizes.back() / 2) continue;
    Index opposite = 0;
    Index step = count_of(sizes);
    for (const Index size : sizes) {
      step /= size;
      opposite += (size - (index / step % size)) % size * step;
    }
    values[static_cast<std::size_t>(index)] = std::conj(values[static_cast<std::size_t>(opposite)]);
  }
}

void transform_batch(Operands& operands, const FftPlan& plan, const FftSide& from,
                     const FftSide& to, bool is_inverse) {
  const Index count = count_of(plan.sizes);
  const Index length = plan.sizes.back();
  for (Index transform = 0; transform < plan.batch; ++transform) {
    std::vector<Number> values(static_cast<std::size_t>(count));
    for (Index row = 0; row < from.rows(); ++row) {
      std::ranges::copy(operands.read(from.row(transform, row)).values,
                        values.begin() + (row * length));
    }
    if (from.row(0, 0).rows != length) mirror_rows(values, plan.sizes);
    fourier_transform(values, plan.sizes, is_inverse);
    Matrix line(length, 1);
    for (Index row = 0; row < to.rows(); ++row) {
      std::copy_n(values.begin() + (row * length), length, line.values.begin());
      operands.write(to.row(transform, row), line);
    }
    operands.add_flops(5 * static_cast<double>(count) * std::log2(count));
  }
}

// With FftType::none, the plan may be of any type.
FftStatus execute(const char* routine, FftType type, int handle, const void* input, void* output,
                  int direction) {
  return with_plan(handle, [&](const FftPlan& plan) {
    if (plan.type == FftType::none) return FftStatus::invalid_plan;
    const auto [from_type, to_type] = elements_of(plan.type);
    if (from_type != to_type)
      direction = real_type_of(from_type) == from_type ? forward_direction : inverse_direction;
    if (input == nullptr || output == nullptr || std::abs(direction) != 1)
      return FftStatus::invalid_value;
    if (type != plan.type && type != FftType::none) return FftStatus::invalid_value;
    const FftSide from(plan, plan.input, input, from_type, input == output);
    const FftSide to(plan, plan.output, output, to_type, input == output);
    const Error error =
        queue_routine(routine, plan.stream, {from.span(plan.batch), to.span(plan.batch)},
                      [=](Operands& operands) {
                        transform_batch(operands, plan, from, to, direction == inverse_direction);
                      });
    return error == Error::success ? FftStatus::success : FftStatus::execution_failed;
  });
}

// No work area is needed, but a program may try to allocate one of the size that it is told.
constexpr std::size_t work_area_bytes = 256;

template <typename T>
FftStatus make_plan(int handle, int rank, const T* sizes, const T* input_embedding, T input_stride,
                    T input_distance, const T* output_embedding, T output_stride, T output_distance,
                    FftType type, T batch, std::size_t* work_bytes) {
  return with_plan(handle, [&](FftPlan& plan) {
    using enum FftType;
    if (std::ranges::count(std::array{c2c, r2c, c2r, z2z, d2z, z2d}, type) == 0)
      return FftStatus::invalid_type;
    if (rank < 1 || rank > 3 || batch < 1 || sizes == nullptr ||
        *std::min_element(sizes, sizes + rank) < 1)
      return FftStatus::invalid_size;
    plan = {type, {sizes, sizes + rank}, batch, {}, {}, plan.stream};
    if (input_embedding != nullptr && output_embedding != nullptr) {
      plan.input = {{input_embedding, input_embedding + rank}, input_stride, input_distance};
      plan.output = {{output_embedding, output_embedding + rank}, output_stride, output_distance};
    }
    cudart::give(work_bytes, work_area_bytes);
    return FftStatus::success;
  });
}

FftStatus make_dense_plan(int handle, std::initializer_list<int> sizes, FftType type, int batch,
                          std::size_t* work_bytes) {
  return make_plan<int>(handle, static_cast<int>(sizes.size()), sizes.begin(), nullptr, 1, 0,
                        nullptr, 1, 0, type, batch, work_bytes);
}

}  // namespace

EXPORT FftStatus cufftCreate(int* handle) {
  if (handle == nullptr) return FftStatus::invalid_value;
  const Error error = serve_library([&](Runtime&) {
    fft_plans().by_handle[*handle = ++fft_plans().last_handle] = {};
    return Error::success;
  });
  return error == Error::success ? FftStatus::success : FftStatus::internal_error;
}

// It frees device memory, and so waits for the device.
EXPORT FftStatus cufftDestroy(int handle) {
  return with_plan(handle, [&](const FftPlan&) {
    serve_library([](Runtime& state) { return state.wait_for_device(); });
    fft_plans().by_handle.erase(handle);
    return FftStatus::success;
  });
}

EXPORT_INSTANCE(cufftMakePlanMany, make_plan<int>)
EXPORT_INSTANCE(cufftMakePlanMany64, make_plan<long long>)

EXPORT FftStatus cufftMakePlan1d(int handle, int n, FftType type, int batch,
                                 std::size_t* work_bytes) {
  return make_dense_plan(handle, {n}, type, batch, work_bytes);
}

EXPORT FftStatus cufftMakePlan2d(int handle, int nx, int ny, FftType type,
                                 std::size_t* work_bytes) {
  return make_dense_plan(handle, {nx, ny}, type, 1, work_bytes);
}

EXPORT FftStatus cufftMakePlan3d(int handle, int nx, int ny, int nz, FftType type,
                                 std::size_t* work_bytes) {
  return make_dense_plan(handle, {nx, ny, nz}, type, 1, work_bytes);
}

EXPORT FftStatus cufftXtMakePlanMany(int handle, int rank, const long long* sizes,
                                     const long long* input_embedding, long long input_stride,
                                     long long input_distance, Element input_type,
                                     const long long* output_embedding, long long output_stride,
                                     long long output_distance, Element output_type,
                                     long long batch, std::size_t* work_bytes) {
  using enum FftType;
  for (const FftType type : {c2c, r2c, c2r, z2z, d2z, z2d}) {
    if (elements_of(type) != std::pair(input_type, output_type)) continue;
    return make_plan(handle, rank, sizes, input_embedding, input_stride, input_distance,
                     output_embedding, output_stride, output_distance, type, batch, work_bytes);
  }
  cudart::exit_as_unsupported("cuFFT on halves");
}

EXPORT FftStatus cufftPlanMany(int* handle, int rank, const int* sizes, const int* input_embedding,
                               int input_stride, int input_distance, const int* output_embedding,
                               int output_stride, int output_distance, FftType type, int batch) {
  const FftStatus status = cufftCreate(handle);
  if (status != FftStatus::success) return status;
  return make_plan(*handle, rank, sizes, input_embedding, input_stride, input_distance,
                   output_embedding, output_stride, output_distance, type, batch, nullptr);
}

EXPORT FftStatus cufftPlan1d(int* handle, int n, FftType type, int batch) {
  return cufftPlanMany(handle, 1, &n, nullptr, 1, 0, nullptr, 1, 0, type, batch);
}

EXPORT FftStatus cufftPlan2d(int* handle, int nx, int ny, FftType type) {
  return cufftPlanMany(handle, 2, std::array{nx, ny}.data(), nullptr, 1, 0, nullptr, 1, 0, type, 1);
}

EXPORT FftStatus cufftPlan3d(int* handle, int nx, int ny, int nz, FftType type) {
  return cufftPlanMany(handle, 3, std::array{nx, ny, nz}.data(), nullptr, 1, 0, nullptr, 1, 0, type,
                       1);
}

EXPORT FftStatus cufftSetStream(int handle, Handle stream) {
  return with_plan(handle, [&](FftPlan& plan) {
    plan.stream = stream;
    return FftStatus::success;
  });
}

EXPORT FftStatus cufftGetSize(int handle, std::size_t* work_bytes) {
  return with_plan(handle, [&](const FftPlan&) {
    return cudart::give(work_bytes, work_area_bytes) == Error::success ? FftStatus::success
                                                                       : FftStatus::invalid_value;
  });
}

EXPORT FftStatus cufftSetWorkArea(int handle) {
  return with_plan(handle, [](const FftPlan&) { return FftStatus::success; });
}
EXPORT_AS(cufftSetWorkArea, cufftSetAutoAllocation)

// Only the transforms between complex numbers are given a direction. The others ignore it.
#define EXPORT_FFT(name, type)                                                        \
  EXPORT FftStatus name(int handle, const void* input, void* output, int direction) { \
    return execute(#name, FftType::type, handle, input, output, direction);           \
  }

// NOLINTBEGIN(readability-identifier-naming): the library's names.
EXPORT_FFT(cufftExecC2C, c2c)
EXPORT_FFT(cufftExecR2C, r2c)
EXPORT_FFT(cufftExecC2R, c2r)
EXPORT_FFT(cufftExecZ2Z, z2z)
EXPORT_FFT(cufftExecD2Z, d2z)
EXPORT_FFT(cufftExecZ2D, z2d)
EXPORT_FFT(cufftXtExec, none)
// NOLINTEND(readability-identifier-naming)

}  // namespace gpulab::libraries
