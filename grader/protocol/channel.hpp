// Moves messages over the two kinds of descriptor that cross the sandbox wall: packet sockets for
// conversations, and memory files for anything large.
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
  // A peer that left messages unread is reported once as a reset, ahead of what it did send.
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
