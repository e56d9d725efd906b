#include "execution/shared_arrays.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <cwchar>
#include <random>

#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::execution {
namespace {

// Arrays start on a page, with at least this much poison on either side.
constexpr std::size_t margin_bytes = 4096;
constexpr std::size_t samples_per_array = 256;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

void poison(std::span<std::byte> bytes) {
  // wmemset is the C library's fast fill for 32-bit words.
  const auto words = protocol::view_as<wchar_t>(bytes);
  std::wmemset(words.data(), static_cast<wchar_t>(protocol::poison_word), words.size());
}

}  // namespace

SharedArrays::~SharedArrays() { ::munmap(memory_.data(), memory_.size()); }

void SharedArrays::grow_to(std::size_t size_bytes) {
  if (size_bytes <= memory_.size()) return;
  errno = ::posix_fallocate(file_.get(), 0, static_cast<off_t>(size_bytes));
  checked(-errno, "making room for a case");
  void* start = ::mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                       file_.get(), 0);
  checked(start == MAP_FAILED ? -1 : 0, "mapping a case");
  ::munmap(memory_.data(), memory_.size());
  memory_ = {static_cast<std::byte*>(start), size_bytes};
}

protocol::Request SharedArrays::load(const plugin::Problem& problem) {
  protocol::Request request{.phase = protocol::Phase::call};
  std::size_t end = 2 * margin_bytes;  // The clock's signals come before the first margin.
  const auto place = [&](std::size_t size_bytes) {
    const protocol::Slot slot{end, size_bytes};
    end += round_up(size_bytes, margin_bytes) + margin_bytes;
    return slot;
  };
  for (const auto& [name, array] : problem.inputs) {
    request.inputs[name] = place(array.bytes().size());
  }
  for (const auto& [name, size_bytes] : problem.output_bytes) {
    request.outputs[name] = place(size_bytes);
  }
  request.memory_bytes = round_up(end, static_cast<std::size_t>(::getpagesize()));
  grow_to(request.memory_bytes);

  std::size_t filled = 0;
  for (const auto& [name, array] : problem.inputs) {
    const protocol::Slot slot = request.inputs[name];
    poison(memory_.subspan(filled, slot.offset - filled));
    std::ranges::copy(array.bytes(), &memory_[slot.offset]);
    filled = round_up(slot.offset + slot.size_bytes, sizeof protocol::poison_word);
  }
  poison(memory_.subspan(filled, request.memory_bytes - filled));

  outputs_ = request.outputs;
  samples_.clear();
  std::mt19937_64 random(random_number());
  for (const auto& [name, slot] : outputs_) {
    const std::size_t places = round_up(slot.size_bytes, 8) / 8;
    for (std::size_t i = 0; i < samples_per_array && places > 0; ++i) {
      // Sample the end first, because a copy that is still running reaches the end last.
      const std::size_t offset = 8 * (i == 0 ? places - 1 : random() % places);
      samples_.push_back(
          {name, offset, slot.offset + offset, std::min<std::size_t>(8, slot.size_bytes - offset)});
    }
  }
  return request;
}

void SharedArrays::sample() {
  for (Sample& sample : samples_) {
    std::memcpy(sample.bytes.data(), &memory_[sample.position], sample.bytes.size());
  }
}

Outputs SharedArrays::unload() const {
  Outputs outputs;
  for (const auto& [name, slot] : outputs_) {
    outputs.arrays[name] = protocol::Array(memory_.subspan(slot.offset, slot.size_bytes));
    if (!is_poison(slot.offset - margin_bytes, margin_bytes) ||
        !is_poison(slot.offset + slot.size_bytes, margin_bytes)) {
      outputs.overrun = name;
    }
  }
  for (const Sample& sample : samples_) {
    std::byte* copied = &outputs.arrays[sample.array].bytes()[sample.offset];
    outputs.changed_late |= std::memcmp(copied, sample.bytes.data(), sample.size_bytes) != 0;
    std::memcpy(copied, sample.bytes.data(), sample.size_bytes);
  }
  return outputs;
}

bool SharedArrays::holds(const protocol::Arrays& outputs) const {
  const auto was_sampled = [&](const Sample& sample) {
    return std::memcmp(&outputs.at(sample.array).bytes()[sample.offset], sample.bytes.data(),
                       sample.size_bytes) == 0;
  };
  const auto is_there = [&](const auto& output) {
    const std::span<const std::byte> bytes = outputs.at(output.first).bytes();
    return bytes.empty() ||
           std::memcmp(&memory_[output.second.offset], bytes.data(), bytes.size()) == 0;
  };
  return std::ranges::all_of(samples_, was_sampled) && std::ranges::all_of(outputs_, is_there);
}

bool SharedArrays::is_poison(std::size_t start, std::size_t size_bytes) const {
  const auto pattern = std::as_bytes(std::span(&protocol::poison_word, 1));
  for (std::size_t at = start; at < start + size_bytes; ++at) {
    if (memory_[at] != pattern[at % pattern.size()]) return false;
  }
  return true;
}

}  // namespace gpulab::execution
