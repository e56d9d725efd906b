// The C library's calls that hand a buffer to the kernel, which cannot use a protected page.
// See host_watch.hpp.
//
// Each wrapper gets its name from the assembler, since the headers may define that name inline.
#include <sys/uio.h>

#include <span>

#include "simulator/cudart/host_watch.hpp"
#include "simulator/machine/memory.hpp"
#include "support/real_function.hpp"

namespace gpulab::cudart {
namespace {

// All these calls take at most six integers or pointers, and passing more than that is harmless.
using Words = std::array<U64, 6>;
using IoCall = U64(U64, U64, U64, U64, U64, U64);

enum class Data : bool { leaves_buffer, fills_buffer };

void open_buffer(U64 address, U64 size_bytes, Data data) {
  host_watch().before_system_call({address, size_bytes}, data == Data::fills_buffer);
}

void like_read(const Words& words, Data data) { open_buffer(words[1], words[2], data); }
void like_fread(const Words& words, Data data) { open_buffer(words[0], words[1] * words[2], data); }
void like_checked_fread(const Words& words, Data data) {
  open_buffer(words[0], words[2] * words[3], data);
}

void like_readv(const Words& words, Data data) {
  const auto count = static_cast<std::size_t>(std::max(static_cast<int>(words[2]), 0));
  for (const iovec& piece : std::span(machine::pointer_to<const iovec>(words[1]), count)) {
    open_buffer(machine::address_of(piece.iov_base), piece.iov_len, data);
  }
}

}  // namespace

// The real function is looked up when the library loads, since a signal handler may call this.
#define WRAP_IO(name, open_buffers, data)                           \
  static IoCall* real_##name() {                                    \
    static auto* const function = gpulab::real<IoCall>(#name);      \
    return function;                                                \
  }                                                                 \
  [[gnu::constructor]] static void find_##name() { real_##name(); } \
  [[gnu::visibility("default")]] IoCall wrap_##name __asm__(#name); \
  U64 wrap_##name(U64 a, U64 b, U64 c, U64 d, U64 e, U64 f) {       \
    open_buffers({a, b, c, d, e, f}, Data::data);                   \
    return real_##name()(a, b, c, d, e, f);                         \
  }

// These are the C library's names.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-anonymous-*)
WRAP_IO(read, like_read, fills_buffer)
WRAP_IO(__read_chk, like_read, fills_buffer)
WRAP_IO(pread, like_read, fills_buffer)
WRAP_IO(pread64, like_read, fills_buffer)
WRAP_IO(__pread_chk, like_read, fills_buffer)
WRAP_IO(recv, like_read, fills_buffer)
WRAP_IO(readv, like_readv, fills_buffer)
WRAP_IO(fread, like_fread, fills_buffer)
WRAP_IO(fread_unlocked, like_fread, fills_buffer)
WRAP_IO(__fread_chk, like_checked_fread, fills_buffer)
WRAP_IO(write, like_read, leaves_buffer)
WRAP_IO(pwrite, like_read, leaves_buffer)
WRAP_IO(pwrite64, like_read, leaves_buffer)
WRAP_IO(send, like_read, leaves_buffer)
WRAP_IO(writev, like_readv, leaves_buffer)
WRAP_IO(fwrite, like_fread, leaves_buffer)
WRAP_IO(fwrite_unlocked, like_fread, leaves_buffer)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-anonymous-*)

}  // namespace gpulab::cudart
