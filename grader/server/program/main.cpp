// The program that `gpulab serve` and `gpulab invite` become. See server/settings.hpp.
#include <malloc.h>

#include <iostream>

#include "server/settings.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

int main(int argc, char** argv) try {
  namespace server = gpulab::server;
  const std::vector<std::string> words(argv, argv + argc);
  if (words.size() != 3) throw gpulab::UsageError("Run `gpulab serve` or `gpulab invite`.");
  // Otherwise each thread would keep the memory of the largest upload that it has seen.
  ::mallopt(M_MMAP_THRESHOLD, 256 << 10);
  ::mallopt(M_ARENA_MAX, 4);
  const auto settings = nlohmann::json::parse(words[2]);
  if (words[1] == "invite") {
    server::run_invite(settings);
  } else {
    server::run_server(settings);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << gpulab::printable(gpulab::trim(error.what())) << '\n';
  return dynamic_cast<const gpulab::UsageError*>(&error) != nullptr ? 2 : 3;
}
