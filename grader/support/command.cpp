#include "support/command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "support/display.hpp"
#include "support/files.hpp"

namespace gpulab {

CommandOutput run_command(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_quote);
  const Descriptor output = memory_file();
  const int status = std::system(fmt::format("{} </dev/null >/proc/{}/fd/{} 2>&1",
                                             fmt::join(words, " "), ::getpid(), output.get())
                                     .c_str());
  return {status == 0, std::string(trim(read_file(fmt::format("/proc/self/fd/{}", output.get()))))};
}

}  // namespace gpulab
