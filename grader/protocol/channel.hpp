// The `protocol` module: the messages that pass between the grader and the code in the sandbox.
//
//   supervision.hpp  grader and supervisor: start, pause and stop a command
//   driver.hpp       grader and driver: call the student's function
//   trace.hpp        grader and interposer: which calls to fail, and what happened
//   defect.hpp, profile.hpp   what the simulator found and counted
//
// It is all headers, and uses only the standard library, because it is compiled into students'
// programs too. Decoding trusts nothing. Start with driver.hpp.
//
// This file moves the messages: over packet sockets, or in memory files if they are large.
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>

#include "protocol/wire.hpp"

namespace gpulab::protocol {

// False if the other end has gone, or has stopped reading.
template <typename Message>
bool send_message(int socket, const Message& message) {
  const std::string bytes = encode(message);
  return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT) >= 0;
}

// Waits for one message. Nothing if the other end has gone or sent something else.
template <typename Message>
std::optional<Message> receive_message(int socket) {
  std::array<char, 16384> packet;  // NOLINT(cppcoreguidelines-pro-type-member-init): recv fills it.
  ssize_t size = 0;
  // If the other end closed with messages unread, recv() fails once with a reset before it returns
  // what was sent.
  do {
    size = ::recv(socket, packet.data(), packet.size(), 0);
  } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
  if (size <= 0) return std::nullopt;
  return decode<Message>({packet.data(), static_cast<std::size_t>(size)});
}

inline std::uint64_t size_of(int file) {
  struct stat status{};
  return ::fstat(file, &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

// At most `limit` bytes of a file, from `offset` on.
inline std::string read_from(int file, std::uint64_t offset = 0,
                             std::uint64_t limit = std::numeric_limits<std::uint64_t>::max()) {
  std::string bytes(std::min(std::max(size_of(file), offset) - offset, limit), '\0');
  const ssize_t size = ::pread(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return bytes;
}

inline bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = ::write(file, bytes.data(), bytes.size());
    if (size < 0 && errno != EINTR) return false;
    if (size > 0) bytes.remove_prefix(static_cast<std::size_t>(size));
  }
  return true;
}

}  // namespace gpulab::protocol
