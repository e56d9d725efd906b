// The device's address space.
//
// Device addresses lie in a range that the host has reserved and cannot touch, so a device pointer
// that is used on the host faults. Buffers lie far apart, and their addresses are never reused. So
// an invalid access can be attributed to the buffer that it was meant for, even a freed one. For
// the same reason, every shared variable is a buffer of its own.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "protocol/defect.hpp"
#include "simulator/machine/lanes.hpp"

namespace gpulab::machine {

using protocol::Buffer;
using protocol::Space;

// Anonymous pages, which cost nothing until they are written.
class Pages {
 public:
  enum class Use : bool { data, addresses_only };

  Pages() = default;
  explicit Pages(U64 size_bytes, Use use = Use::data, U64 wanted_address = 0);

  [[nodiscard]] U8* data() const { return pages_.get(); }

 private:
  struct Unmap {
    U64 size_bytes;
    void operator()(U8* pages) const noexcept;
  };
  std::unique_ptr<U8, Unmap> pages_{nullptr, Unmap{0}};
};

// Each byte of memory has a mark. It is 0 if the byte is defined. Otherwise it is this bit, plus
// the Origin of the value.
constexpr U8 undefined_mark = 0x80;
constexpr Origin origin_here = 0;         // It has not been written.
constexpr Origin origin_variable = 1;     // A variable that the compiler kept in a register.
constexpr Origin origin_exited_lane = 2;  // A shuffle from a lane that had exited.

// What unwritten host memory holds. It is not one repeated byte, because an image or a table that
// the host writes could contain that by chance.
constexpr U32 host_poison = 0xA5C396E7;
// The name of an origin in Space::host that was a local variable, and not allocated memory.
constexpr const char* host_variable_name = "a local variable";
// The name of the constant memory that holds a kernel's arguments.
constexpr const char* parameters_name = "the parameters";

// What an observer keeps about a region, for as long as that exists.
struct Attachment {
  Attachment() = default;
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  virtual ~Attachment() = default;
};

struct Region {
  Buffer about;
  U64 base = 0;
  U64 size_bytes = 0;   // 0 once it is released.
  U8* bytes = nullptr;  // Null until Memory::prepare.
  U8* marks = nullptr;
  U64 undefined_bytes = 0;  // While this is 0 the marks are all 0.
  bool released = false;
  bool is_written_by_workers = false;  // In the launch that is running.
  Pages storage;
  std::unique_ptr<Attachment> history;

  [[nodiscard]] bool holds(U64 address, U64 size) const {
    return size <= size_bytes && address - base <= size_bytes - size;
  }
  [[nodiscard]] bool host_can_write() const {
    return about.space == Space::managed || about.space == Space::pinned;
  }

  // A running kernel uses these two, because other threads may be running it too.
  [[nodiscard]] bool has_undefined_bytes() {
    return std::atomic_ref(undefined_bytes).load(std::memory_order_relaxed) != 0;
  }
  void count_undefined_bytes(U64 more, U64 fewer) {
    if (more != fewer)
      std::atomic_ref(undefined_bytes).fetch_add(more - fewer, std::memory_order_relaxed);
  }

  void provide(U64 size);            // Zeros, all defined.
  void fill_with_poison(U8 poison);  // Makes all of it undefined.
  void define(U64 offset, U64 size);
  void undefine(U64 offset, U64 size, Origin origin);
  // The simulator does not see the host's writes. This marks as defined the bytes that no longer
  // hold the poison value.
  void notice_host_writes(U64 offset, U64 size);
};

// Copies values together with their marks.
void copy_between(Region& to, U64 to_offset, const Region& from, U64 from_offset, U64 size);

class Memory {
 public:
  static constexpr U64 window_bytes = U64{1} << 32U;
  static constexpr unsigned shared_stride_bits = 20;
  static constexpr U64 largest_buffer_bytes = U64{2} << 30U;

  explicit Memory(U8 poison);

  [[nodiscard]] U8 poison() const { return poison_; }

  // The first two windows are the running thread's; then come the addresses of functions.
  [[nodiscard]] U64 shared_window() const { return start_; }
  [[nodiscard]] U64 local_window() const { return start_ + window_bytes; }
  [[nodiscard]] U64 code_window() const { return start_ + (2 * window_bytes); }
  [[nodiscard]] bool is_device_address(U64 address) const { return address - start_ < span_bytes; }

  Region& allocate(Buffer about);
  Region& adopt(Buffer about, U8* host_memory);
  void release(Region& region, protocol::Stack where);

  // Gives an allocation its bytes, at its first use. Throws Unsupported past the simulator's limit.
  void prepare(Region& region, bool poisoned = true);

  // The live region that holds this address, or null.
  Region* find(U64 address);
  // The region, perhaps released, that an access at this address was most likely meant for.
  [[nodiscard]] const Region* nearest(U64 address) const;
  [[nodiscard]] std::vector<Region*> live_regions();
  [[nodiscard]] const std::set<U64>& managed_addresses() const {
    return managed_;
  }  // Of live regions.

  Origin origin_of(const Buffer& buffer);
  [[nodiscard]] const Buffer& origin(Origin origin) const { return origins_.at(origin); }

 private:
  static constexpr U64 span_bytes = U64{1} << 44U;

  U8 poison_;
  Pages reserved_;
  U64 start_;
  U64 next_;
  U64 prepared_bytes_ = 0;
  std::map<U64, Region> regions_;
  std::set<U64> managed_;
  std::mutex origins_mutex_;
  std::array<Buffer, undefined_mark> origins_{{{}, {Space::local}, {}}};
  std::size_t origin_count_ = 3;
};

// Whether the host has memory at this address.
bool is_host_address(U64 address);

inline U64 address_of(const void* pointer) { return reinterpret_cast<U64>(pointer); }

template <typename T = U8>
T* pointer_to(U64 address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace gpulab::machine
