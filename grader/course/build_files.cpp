#include "course/build_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/display.hpp"

namespace gpulab::course {

bool is_all_c(const FileSet& files, const Backend& backend) {
  std::set<std::string> extensions;
  for (const auto& [name, content] : files) {
    const std::string extension = lower_case(fs::path(name).extension());
    if (std::ranges::count(backend.source_extensions, extension) > 0) extensions.insert(extension);
  }
  return extensions == std::set<std::string>{".c"};
}

std::map<std::string, std::string> build_file_values(const Assignment& assignment,
                                                     const Backend& backend, const FileSet& files) {
  const WholeProgram program = assignment.program.value_or(WholeProgram{assignment.id});
  const bool in_c = assignment.program && is_all_c(files, backend);
  std::string link;
  for (const std::string& flag : split(assignment.reference_set(backend.name)->link_flags))
    link += " " + flag;
  std::string arguments;
  for (const std::string& word : program.arguments)
    arguments += " " + replace_all(shell_quote(word), "$", "$$");
  const std::string cmake_link = link + (in_c ? " m" : "");
  return {{"LAB", assignment.id},
          {"PROGRAM", program.name},
          {"SOURCES", in_c ? "*.c" : "*.cpp *.cc *.cxx *.c"},
          {"LANGUAGE", in_c ? "C" : "CXX"},
          {"LANGUAGE_FLAG", in_c ? "-x c" : "-std=c++20"},
          {"LINK", link},
          {"LINK_IN_CMAKE",
           cmake_link.empty()
               ? ""
               : fmt::format("target_link_libraries({} PRIVATE{})\n", program.name, cmake_link)},
          {"ARGUMENTS", arguments},
          {"RUN_OPTIONS", (link.empty() ? "" : " --flags=" + shell_quote(link.substr(1))) +
                              (arguments.empty() ? "" : " --" + arguments)}};
}

}  // namespace gpulab::course
