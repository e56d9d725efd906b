// The named, typed arrays that go into a call and come out of it. A scalar is an array of one
// element.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace gpulab::protocol {

// Fills every output before a call. As a float or as half of a double it is a NaN.
constexpr std::uint32_t poison_word = 0x7FF5A5A5;

template <typename T, typename Byte>
std::span<T> view_as(std::span<Byte> bytes) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (bytes.size() % sizeof(T) != 0) throw std::logic_error("an array is read as another type");
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

class Array {
 public:
  Array() = default;
  explicit Array(std::span<const std::byte> bytes) {
    reserve(bytes.size());
    bytes_.assign(bytes.begin(), bytes.end());
  }

  static Array zeros(std::size_t size_bytes) {
    Array array;
    array.reserve(size_bytes);
    array.bytes_.resize(size_bytes);
    return array;
  }

  template <typename T>
  static Array of(const std::vector<T>& values) {
    return Array(std::as_bytes(std::span(values)));
  }

  template <typename T>
  static Array scalar(const T& value) {
    return Array(std::as_bytes(std::span(&value, 1)));
  }

  template <typename T>
  [[nodiscard]] std::span<const T> as() const {
    return view_as<const T>(bytes());
  }

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }

 private:
  // A timed case makes new arrays in every round. With small pages, that is mostly page faults.
  void reserve(std::size_t size_bytes) {
    constexpr std::size_t huge_page_bytes = 2U << 20U;
    bytes_.reserve(size_bytes);
    void* start = bytes_.data();
    if (std::align(huge_page_bytes, 4 * huge_page_bytes, start, size_bytes) != nullptr)
      ::madvise(start, size_bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
  }

  std::vector<std::byte> bytes_;
};

using Arrays = std::map<std::string, Array>;

}  // namespace gpulab::protocol
