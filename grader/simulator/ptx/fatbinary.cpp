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

template <typename T>
T field(const char* start, std::size_t offset) {
  T value{};
  std::memcpy(&value, start + offset, sizeof value);
  return value;
}

void add_ptx(const char* fatbinary, std::vector<std::string_view>& texts) {
  if (field<std::uint32_t>(fatbinary, 0) != fatbinary_magic) {
    throw Unsupported("this compiler's way of embedding device code");
  }
  const char* entry = fatbinary + field<std::uint16_t>(fatbinary, 6);
  const char* end = entry + field<std::uint64_t>(fatbinary, 8);
  std::string_view oldest;
  std::uint32_t oldest_architecture = UINT32_MAX;
  while (entry < end) {
    const std::string_view content(entry + field<std::uint32_t>(entry, 4),
                                   field<std::uint64_t>(entry, 8));
    const auto architecture = field<std::uint32_t>(entry, 28);
    const bool compressed = field<std::uint32_t>(entry, 16) != 0;
    if (field<std::uint16_t>(entry, 0) == ptx_entry && !compressed &&
        architecture < oldest_architecture) {
      oldest = content.substr(0, content.find('\0'));
      oldest_architecture = architecture;
    }
    entry = content.end();
  }
  if (!oldest.empty()) texts.push_back(oldest);
}

}  // namespace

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
