#include "simulator/ptx/fatbinary.hpp"

#include <cstdint>
#include <cstring>

#include "simulator/ptx/lexer.hpp"

namespace gpulab::ptx {
namespace {

struct Wrapper {
  std::int32_t magic;
  std::int32_t version;
  const char* fatbinary;
  const char* const* prelinked;  // With -rdc: each source's own fatbinary, then null.
};

constexpr std::int32_t linked_version = 2;
constexpr std::uint32_t fatbinary_magic = 0xBA55ED50;
constexpr std::uint16_t ptx_entry = 1;

// Every offset that is read from an entry's header is below this.
constexpr std::size_t least_entry_header_bytes = 32;
constexpr std::size_t header_bytes = 16;

[[noreturn]] void reject_layout() {
  throw Unsupported("this compiler's way of embedding device code");
}

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) reject_layout();
  return bytes.substr(offset, size);
}

template <typename T>
T field(std::string_view bytes, std::size_t offset) {
  T value{};
  const std::string_view part = part_of(bytes, offset, sizeof value);
  std::memcpy(&value, part.data(), part.size());
  return value;
}

// In a running program, only its own header says how long a fatbinary is.
void add_ptx(const char* fatbinary, std::vector<std::string_view>& texts) {
  const std::string_view header(fatbinary, header_bytes);
  const std::string_view text =
      oldest_ptx({fatbinary, field<std::uint16_t>(header, 6) + field<std::uint64_t>(header, 8)});
  if (!text.empty()) texts.push_back(text);
}

}  // namespace

std::string_view oldest_ptx(std::string_view fatbinary) {
  if (field<std::uint32_t>(fatbinary, 0) != fatbinary_magic) reject_layout();
  std::string_view entries =
      part_of(fatbinary, field<std::uint16_t>(fatbinary, 6), field<std::uint64_t>(fatbinary, 8));
  std::string_view oldest;
  std::uint32_t oldest_architecture = UINT32_MAX;
  while (!entries.empty()) {
    const auto start = field<std::uint32_t>(entries, 4);
    if (start < least_entry_header_bytes) reject_layout();
    const std::string_view content = part_of(entries, start, field<std::uint64_t>(entries, 8));
    const auto architecture = field<std::uint32_t>(entries, 28);
    const bool compressed = field<std::uint32_t>(entries, 16) != 0;
    if (field<std::uint16_t>(entries, 0) == ptx_entry && !compressed &&
        architecture < oldest_architecture) {
      oldest = content.substr(0, content.find('\0'));
      oldest_architecture = architecture;
    }
    entries.remove_prefix(start + content.size());
  }
  return oldest;
}

std::vector<std::string_view> embedded_ptx(const void* wrapper) {
  const auto& found = *static_cast<const Wrapper*>(wrapper);
  std::vector<std::string_view> texts;
  if (found.version != linked_version) {
    add_ptx(found.fatbinary, texts);
    return texts;
  }
  for (const char* const* part = found.prelinked; *part != nullptr; ++part) add_ptx(*part, texts);
  return texts;
}

}  // namespace gpulab::ptx
