#include "simulator/libraries/routine.hpp"

#include <cstring>

#include "simulator/machine/halves.hpp"

namespace gpulab::libraries {
namespace {

using checkers::Touch;
using machine::read_at;
using machine::write_at;

// Ends a routine whose operand has been reported as invalid.
struct InvalidOperand {};

// Calls visit(row, column, count, span) for each run of elements that lie side by side.
template <typename Visit>
void for_each_run(const View& view, const Visit& visit) {
  const Index size = size_of(view.element);
  for (Index column = 0; column < view.columns; ++column) {
    const Index first = view.part.has_upper ? 0 : column + (view.part.has_diagonal ? 0 : 1);
    const Index end = view.part.has_lower
                          ? view.rows
                          : std::min(column + (view.part.has_diagonal ? 1 : 0), view.rows);
    const Index count = view.row_step == 1 ? end - first : 1;
    for (Index row = first; row < end; row += count) {
      visit(row, column, count,
            Span{view.address +
                     static_cast<U64>(size * ((row * view.row_step) + (column * view.column_step))),
                 static_cast<U64>(size * count)});
    }
  }
}

}  // namespace

Index size_of(Element element) {
  switch (element) {
    case Element::s8:
      return 1;
    case Element::f16:
    case Element::bf16:
      return 2;
    case Element::f32:
    case Element::s32:
      return 4;
    case Element::f64:
    case Element::c32:
      return 8;
    case Element::c64:
      return 16;
  }
  throw ptx::Unsupported("the cudaDataType " + std::to_string(static_cast<int>(element)));
}

Element real_type_of(Element element) {
  return element == Element::c32 ? Element::f32 : element == Element::c64 ? Element::f64 : element;
}

Number load_number(const void* bytes, Element element) {
  switch (element) {
    case Element::f32:
      return read_at<float>(bytes);
    case Element::f64:
      return read_at<double>(bytes);
    case Element::c32:
      return read_at<std::complex<float>>(bytes);
    case Element::c64:
      return read_at<Number>(bytes);
    case Element::s8:
      return read_at<machine::S8>(bytes);
    case Element::s32:
      return read_at<machine::S32>(bytes);
    default:
      return machine::from_half(read_at<machine::U16>(bytes), element == Element::bf16);
  }
}

void store_number(void* bytes, Element element, Number value) {
  if (element == Element::f32) {
    write_at(bytes, static_cast<float>(value.real()));
  } else if (element == Element::f64) {
    write_at(bytes, value.real());
  } else if (element == Element::c32) {
    write_at(bytes, std::complex<float>(value));
  } else if (element == Element::c64) {
    write_at(bytes, value);
  } else if (element == Element::f16 || element == Element::bf16) {
    write_at(bytes,
             static_cast<machine::U16>(machine::to_half(value.real(), element == Element::bf16)));
  } else {
    const long long whole = std::llround(value.real());
    std::memcpy(bytes, &whole, static_cast<std::size_t>(size_of(element)));
  }
}

Span View::span() const {
  if (rows <= 0 || columns <= 0) return {address, 0};
  const Index down = (rows - 1) * row_step;
  return {
      address + static_cast<U64>(size_of(element) * std::min<Index>(down, 0)),
      static_cast<U64>(size_of(element) * (std::abs(down) + ((columns - 1) * column_step) + 1))};
}

// As for a kernel, an address that is near no buffer faults, and an overrun does not.
machine::Region& Operands::region_of(Span span) {
  machine::Region* region = state_->memory().find(span.address);
  if (region != nullptr && region->holds(span.address, span.size_bytes)) {
    state_->memory().prepare(*region);
    return *region;
  }
  cudart::report_bad_pointer(*state_, routine_, span.address, span.size_bytes);
  if (state_->memory().nearest(span.address) == nullptr) state_->fault(Error::illegal_address);
  throw InvalidOperand{};
}

void Operands::check_written(machine::Region& region, Span span) {
  if (region.undefined_bytes == 0 || !state_->settings().checks) return;
  if (region.host_can_write())
    region.notice_host_writes(span.address - region.base, span.size_bytes);
  const std::span marks(region.marks + (span.address - region.base), span.size_bytes);
  const auto mark = std::ranges::find_if(marks, [](U8 byte) { return byte != 0; });
  if (mark == marks.end()) return;
  const auto origin = static_cast<machine::Origin>(*mark & ~machine::undefined_mark);
  state_->report(
      routine_,
      {.kind = protocol::DefectKind::undefined_arithmetic,
       .buffer = origin == machine::origin_here ? region.about : state_->memory().origin(origin)});
}

Matrix Operands::read(const View& view, bool uses) {
  if (view.span().size_bytes == 0) return {view.rows, view.columns};
  machine::Region& region = region_of(view.span());
  Matrix matrix(view.rows, view.columns);
  const Index size = size_of(view.element);
  for_each_run(view, [&](Index row, Index column, Index count, Span span) {
    if (uses) check_written(region, span);
    state_->queue().note(span.address, span.size_bytes, Touch::read);
    read_bytes_ += span.size_bytes;
    const U8* bytes = region.bytes + (span.address - region.base);
    for (Index i = 0; i < count; ++i)
      matrix.at(row + i, column) = load_number(bytes + (i * size), view.element);
  });
  return matrix;
}

void Operands::write(const View& view, const Matrix& values) {
  if (view.span().size_bytes == 0) return;
  region_of(view.span());
  const Index size = size_of(view.element);
  std::vector<U8> bytes;
  for_each_run(view, [&](Index row, Index column, Index count, Span span) {
    bytes.resize(span.size_bytes);
    for (Index i = 0; i < count; ++i)
      store_number(bytes.data() + (i * size), view.element, values.at(row + i, column));
    write_bytes(span, bytes.data());
  });
}

void Operands::read_bytes(Span span, void* bytes) {
  if (span.size_bytes == 0) return;
  machine::Region& region = region_of(span);
  check_written(region, span);
  state_->queue().note(span.address, span.size_bytes, Touch::read);
  std::memcpy(bytes, region.bytes + (span.address - region.base), span.size_bytes);
}

void Operands::write_bytes(Span span, const void* bytes) {
  if (span.size_bytes == 0) return;
  machine::Region& region = region_of(span);
  U8* const target = region.bytes + (span.address - region.base);
  state_->queue().note(
      span.address, span.size_bytes,
      std::memcmp(target, bytes, span.size_bytes) == 0 ? Touch::rewrite : Touch::write);
  std::memcpy(target, bytes, span.size_bytes);
  region.define(span.address - region.base, span.size_bytes);
  written_bytes_ += span.size_bytes;
}

void Operands::count() const {
  constexpr U64 sector_bytes = 32;
  constexpr U64 block_threads = 256;
  constexpr U64 blocks = 1024;  // Enough to fill a GPU.
  const auto instructions = static_cast<U64>(flops_ / (2 * machine::warp_size));
  protocol::KernelProfile& profile = state_->library_profiles[routine_];
  profile.name = routine_;
  ++profile.launches;
  profile.blocks += blocks;
  profile.threads += blocks * block_threads;
  profile.counts.instructions += instructions;
  profile.counts.active_lanes += instructions * machine::warp_size;
  profile.demand.all_warps.ticks += instructions * protocol::Path::ticks_per_instruction;
  profile.demand.cache_sectors += (read_bytes_ + written_bytes_) / sector_bytes;
  profile.demand.touched_sectors += (read_bytes_ + written_bytes_) / sector_bytes;
}

Error queue_routine(const char* routine, Handle stream, const std::vector<Span>& used,
                    std::function<void(Operands&)> work, cudart::Then then) {
  return serve_library([&](Runtime& state) {
    cudart::Stream* queue = state.stream(stream);
    if (queue == nullptr) return Error::invalid_handle;
    // A result cannot come back to the host in a capture, and waiting says so.
    if (queue->capture && then == cudart::Then::waits) return wait_for_stream(state, *queue);
    const auto perform = [&state, routine, work = std::move(work)] {
      Operands operands(state, routine);
      try {
        work(operands);
      } catch (const InvalidOperand&) {
        return;
      }
      operands.count();
    };
    return submit(state, *queue, cudart::NodeType::kernel, state.operation(routine, used, perform),
                  then);
  });
}

}  // namespace gpulab::libraries
