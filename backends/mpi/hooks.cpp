// Makes the graded process rank 0 of an MPI job, and takes the other ranks through each of its
// steps.
//
//   graded process ── mpirun ─┬─ a copy that only holds rank 0's seat
//                             └─ ranks 1 and up
//
// The arrays, the clock and the interposer are tied to the graded process, and mpirun passes none
// of that on. So the copy in rank 0's seat hands over the variables by which MPI knows a rank, and
// the graded process joins in its place.
#include <mpi.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>
#include <vector>

#include "driver/call.hpp"
#include "protocol/wire.hpp"

namespace gpulab::driver {
namespace {

constexpr const char* seat = ".gpulab/seat";

// Inputs this small are taken for scalars, which every rank gets.
constexpr std::size_t largest_scalar_bytes = 8;

struct Order {
  protocol::Request request;
  std::map<std::string, std::string> scalars;

  static auto fields(auto& self) { return std::tie(self.request, self.scalars); }
};

[[noreturn]] void give_up(const char* why) {
  std::cerr << why << '\n';
  std::_Exit(1);
}

void broadcast(std::string& bytes) {
  auto size = static_cast<int>(bytes.size());
  PMPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  bytes.resize(static_cast<std::size_t>(size));
  PMPI_Bcast(bytes.data(), size, MPI_CHAR, 0, MPI_COMM_WORLD);
}

void launch_and_take_seat() {
  const char* wanted = std::getenv("GPULAB_MPI_RANKS");
  const unsigned ranks =
      std::bit_floor(wanted != nullptr ? static_cast<unsigned>(std::atoi(wanted)) : 1);
  std::vector<std::string> words{"mpirun",
                                 "--oversubscribe",
                                 "--bind-to",
                                 "none",
                                 "--stdin",
                                 "none",
                                 "-n",
                                 std::to_string(ranks),
                                 std::filesystem::read_symlink("/proc/self/exe")};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t launcher = 0;
  if (::mkfifo(seat, 0600) != 0 ||
      ::posix_spawnp(&launcher, "mpirun", nullptr, nullptr, arguments.data(), environ) != 0) {
    give_up("mpirun cannot be started.");
  }
  // The seat is never given up, so mpirun ends only if a rank fails. Rank 0 would wait for ever.
  std::thread([launcher] {
    while (::waitpid(launcher, nullptr, 0) < 0 && errno == EINTR) {
    }
    give_up("A rank other than 0 has failed.");
  }).detach();

  std::ifstream variables(seat);
  for (std::string name, value;
       std::getline(variables, name, '=') && std::getline(variables, value, '\0');) {
    ::setenv(name.c_str(), value.c_str(), 1);
  }
}

[[noreturn]] void hold_seat() {
  std::ofstream(seat) << std::ifstream("/proc/self/environ").rdbuf();
  while (true) ::pause();
}

// The arrays lie where rank 0's do, but touching one is a fault.
int follow(const Order& order) {
  const std::size_t size_bytes = order.request.memory_bytes + 1;
  void* start = ::mmap(nullptr, size_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) give_up("A rank has no room for the arrays.");
  const std::span memory(static_cast<std::byte*>(start), size_bytes);
  const auto page_bytes = static_cast<std::size_t>(::getpagesize());
  for (const auto& [name, bytes] : order.scalars) {
    const std::size_t offset = order.request.inputs.at(name).offset;
    ::mprotect(&memory[offset - (offset % page_bytes)], page_bytes, PROT_READ | PROT_WRITE);
    std::memcpy(&memory[offset], bytes.data(), bytes.size());
  }
  const int returned = perform(order.request, memory);
  ::munmap(start, size_bytes);
  return returned;
}

[[noreturn]] void follow_rank_0() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  while (true) {
    std::string bytes;
    broadcast(bytes);
    const auto order = protocol::decode<Order>(bytes);
    if (!order) give_up("The ranks are out of step: each must make the same collective calls.");
    if (follow(*order) != 0) give_up("A rank's function returned a failure.");
    if (order->request.phase == protocol::Phase::teardown) std::exit(0);
  }
}

}  // namespace

void start_backend() {
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  if (rank == nullptr) {
    launch_and_take_seat();
  } else if (std::atoi(rank) == 0) {
    hold_seat();
  }
  int level = 0;
  PMPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  if (rank != nullptr) follow_rank_0();
}

void before_step(const protocol::Request& request, std::span<const std::byte> memory) {
  Order order{request, {}};
  for (const auto& [name, slot] : request.inputs) {
    if (slot.size_bytes > largest_scalar_bytes) continue;
    order.scalars[name].assign(reinterpret_cast<const char*>(&memory[slot.offset]),
                               slot.size_bytes);
  }
  std::string bytes = protocol::encode(order);
  broadcast(bytes);
}

void stop_backend() { PMPI_Finalize(); }

}  // namespace gpulab::driver

// A solution that starts and ends MPI itself, as it would in a program of its own, does no harm.
int MPI_Init(int* /*argc*/, char*** /*argv*/) { return MPI_SUCCESS; }

int MPI_Init_thread(int* /*argc*/, char*** /*argv*/, int /*required*/, int* provided) {
  return PMPI_Query_thread(provided);
}

int MPI_Finalize() { return MPI_SUCCESS; }
