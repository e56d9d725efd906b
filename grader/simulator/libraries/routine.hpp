// How a routine of cuBLAS, cuFFT or cuRAND runs on the simulator.
//
// It is queued in a stream like a kernel. When its turn comes, it reads its operands from device
// memory, computes on the host, and writes the results back. The reads and writes are checked as a
// kernel's are: for bounds, for unwritten values, and for races with other streams.
#pragma once

#include "simulator/cudart/runtime.hpp"
#include "simulator/libraries/arithmetic.hpp"

namespace gpulab::libraries {

using cudart::Error;
using cudart::Handle;
using cudart::Runtime;
using cudart::Span;
using machine::address_of;
using machine::U32;
using machine::U64;
using machine::U8;

// NOLINTNEXTLINE(performance-enum-size): it is passed as a cudaDataType.
enum class Element : int {
  f32 = 0,
  f64 = 1,
  f16 = 2,
  s8 = 3,
  c32 = 4,
  c64 = 5,
  s32 = 10,
  bf16 = 14
};

// Throws Unsupported for a type that is not listed above.
Index size_of(Element element);
Element real_type_of(Element element);
Number load_number(const void* bytes, Element element);
void store_number(void* bytes, Element element, Number value);

// Which elements of a matrix a routine touches.
struct Triangle {
  bool has_lower = true;
  bool has_diagonal = true;
  bool has_upper = true;
};

// A matrix or a vector in device memory. The steps are in elements.
struct View {
  U64 address = 0;  // Of its first element.
  Element element = Element::f32;
  Index rows = 0;
  Index columns = 1;
  Index row_step = 1;  // It may be negative.
  Index column_step = 0;
  Triangle part;

  [[nodiscard]] Span span() const;
};

class Operands {
 public:
  Operands(Runtime& state, const char* routine) : state_(&state), routine_(routine) {}

  // Elements outside the view's part are read as 0. A routine that only moves values does not `use`
  // them.
  Matrix read(const View& view, bool uses = true);
  void write(const View& view, const Matrix& values);
  void read_bytes(Span span, void* bytes);
  void write_bytes(Span span, const void* bytes);

  void add_flops(double count) { flops_ += count; }
  // Adds the routine to the profile, as if it were a kernel that is limited by arithmetic or by
  // memory.
  void count() const;

 private:
  machine::Region& region_of(Span span);
  void check_written(machine::Region& region, Span span);

  Runtime* state_;
  const char* routine_;
  double flops_ = 0;
  U64 read_bytes_ = 0;
  U64 written_bytes_ = 0;
};

// `used` is the memory that the routine may touch.
Error queue_routine(const char* routine, Handle stream, const std::vector<Span>& used,
                    std::function<void(Operands&)> work, cudart::Then then = cudart::Then::returns);

// Runs `work` with the runtime's lock. A library keeps its errors from cudaGetLastError.
template <typename Work>
Error serve_library(const Work& work) {
  const Error before = cudart::last_error();
  const Error error = cudart::serve(work);
  cudart::last_error() = before;
  return error;
}

}  // namespace gpulab::libraries
