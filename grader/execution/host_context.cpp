#include "execution/host_context.hpp"

#include "protocol/wire.hpp"
#include "support/affinity.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::execution {
namespace {

// Code built with -march=native must not reach another processor through a shared home folder.
std::string processor_features() {
  for (const std::string& line : lines_of(read_file("/proc/cpuinfo"))) {
    if (line.starts_with("flags") || line.starts_with("Features")) return line;
  }
  return {};
}

}  // namespace

HostContext HostContext::for_one_of(std::size_t gradings) const {
  HostContext share = *this;
  share.jobs = static_cast<unsigned>(std::max<std::size_t>(jobs / gradings, 1));
  share.problem_cache_bytes = 768U << 20U;
  share.progress = [](std::string_view) {};
  share.found = [](const model::Finding&) {};
  return share;
}

FileSet HostContext::cached(std::string_view key, const std::function<FileSet()>& make) const {
  static const std::string features = processor_features();
  const fs::path entry = cache / digest(digest(key) + features);
  const FileLock making(entry.string() + ".lock", [&] {
    if (!fs::exists(entry)) waiting("Waiting for another job to prepare the course's own code");
  });
  if (fs::exists(entry)) {
    if (auto files = protocol::decode<FileSet>(read_file(entry))) return *std::move(files);
  }
  FileSet files = make();
  replace_private_file(entry, protocol::encode(files));
  return files;
}

HostContext open_host(const Installation& installation, const fs::path& course,
                      sandbox::Isolation isolation, std::vector<fs::path> also_hidden) {
  const fs::path cache = user_folder("XDG_CACHE_HOME", ".cache");
  fs::create_directories(cache);
  also_hidden.insert(also_hidden.end(),
                     {course, installation.course(), cache, environment_variable("HOME")});
  return {installation,
          {isolation, installation.supervisor(), std::move(also_hidden)},
          cache,
          available_cores()};
}

}  // namespace gpulab::execution
