#include "support/descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "protocol/channel.hpp"
#include "support/errors.hpp"

namespace gpulab {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor memory_file(std::string_view content, Shrinks shrinks) {
  Descriptor file(
      checked(::memfd_create("gpulab", MFD_CLOEXEC | MFD_ALLOW_SEALING), "creating a memory file"));
  checked(
      ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SEAL | (shrinks == Shrinks::no ? F_SEAL_SHRINK : 0)),
      "sealing a memory file");
  checked(protocol::write_all(file.get(), content) ? 0 : -1, "filling a memory file");
  checked(::lseek(file.get(), 0, SEEK_SET), "rewinding a memory file");
  return file;
}

Descriptor memory_log() {
  Descriptor file = memory_file();
  checked(::fcntl(file.get(), F_SETFL, O_APPEND), "creating a log");
  return file;
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "creating sockets");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace gpulab
