#include "simulator/machine/sources.hpp"

#include <algorithm>

#include "protocol/supervision.hpp"

namespace gpulab::machine {
namespace {

bool has_part(std::string_view path, std::string_view part) {
  return path.find(part) != std::string_view::npos;
}

// gpulab always compiles in a folder of the same name, and keeps its own files in a hidden
// subfolder.
bool is_own_file(std::string_view path) {
  return has_part(path, std::string("/") + protocol::work_folder_name + "/") &&
         !has_part(path, "/.gpulab/");
}

// These libraries compute with the unused part of a tile, and discard the result. The toolkit's
// other headers only wrap single instructions, so their code is checked like the student's.
bool is_library_file(std::string_view path) {
  constexpr std::array folders{
      "/cub/", "/thrust/", "/cccl/", "/include/cuda/", "/cooperative_groups", "/curand"};
  return std::ranges::any_of(folders, [&](const char* folder) { return has_part(path, folder); });
}

}  // namespace

Place Sources::place(std::string_view file, U32 line, const Place& caller) {
  const auto [found, is_new] = places_.try_emplace({file, line, caller.position});
  if (!is_new) return found->second;

  Place place{static_cast<U32>(positions_.size())};
  if (!is_own_file(file)) {
    place.library = is_library_file(file);
  } else if (line != 0) {
    const auto [own, is_first] =
        own_indices_.try_emplace({std::string(file), line}, static_cast<U32>(own_lines_.size()));
    if (is_first) own_lines_.push_back(own->first);
    place.own_line = own->second;
  }
  positions_.push_back({caller.position, place.own_line});
  return found->second = place.within(caller);
}

void Sources::add_own_lines(U32 position, std::vector<protocol::Line>& lines) const {
  for (; position != 0; position = positions_[position].caller) {
    const U32 own = positions_[position].own_line;
    if (own != 0 && std::ranges::count(lines, own_lines_[own]) == 0) {
      lines.push_back(own_lines_[own]);
    }
  }
}

}  // namespace gpulab::machine
