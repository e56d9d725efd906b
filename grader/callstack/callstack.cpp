#include "callstack/callstack.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>

namespace gpulab::callstack {
namespace {

struct ProgramImage {
  std::uintptr_t base = 0;
  std::uintptr_t start = UINTPTR_MAX;
  std::uintptr_t end = 0;

  [[nodiscard]] bool holds(std::uintptr_t address) const {
    return address >= start && address < end;
  }
};

const ProgramImage& program_image() {
  static const ProgramImage image = [] {
    ProgramImage found;
    const auto read_first = [](dl_phdr_info* object, std::size_t, void* result) {
      auto& program = *static_cast<ProgramImage*>(result);
      program.base = object->dlpi_addr;
      for (int i = 0; i < object->dlpi_phnum; ++i) {
        const auto& segment = object->dlpi_phdr[i];
        if (segment.p_type != PT_LOAD) continue;
        program.start = std::min(program.start, program.base + segment.p_vaddr);
        program.end = std::max(program.end, program.base + segment.p_vaddr + segment.p_memsz);
      }
      return 1;  // The program is listed first.
    };
    ::dl_iterate_phdr(read_first, &found);
    return found;
  }();
  return image;
}

}  // namespace

Frames capture() {
  const auto visit = [](_Unwind_Context* context, void* result) {
    auto& frames = *static_cast<Frames*>(result);
    int interrupted = 0;
    std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (interrupted == 0) --address;  // A return address may already belong to the next line.
    const std::uint64_t offset = address - program_image().base;
    const auto* seen = frames.offsets.cbegin() + frames.count;
    if (program_image().holds(address) &&
        std::find(frames.offsets.cbegin(), seen, offset) == seen) {
      frames.offsets.at(frames.count++) = offset;
    }
    return frames.count < frames.offsets.size() && ++frames.depth < 256 ? _URC_NO_REASON
                                                                        : _URC_END_OF_STACK;
  };
  Frames frames;
  _Unwind_Backtrace(visit, &frames);
  return frames;
}

protocol::Stack program_stack() {
  const Frames frames = capture();
  return {frames.offsets.begin(), frames.offsets.begin() + frames.count};
}

bool is_in_program(const void* address) {
  return program_image().holds(reinterpret_cast<std::uintptr_t>(address));
}

}  // namespace gpulab::callstack
