#include "course/build_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/display.hpp"

namespace gpulab::course {

namespace {

// These two set SOURCES and `sources`. {0} stands for file patterns, and {1} for the sources that
// `gpulab start` wrote.
constexpr const char* find_sources_in_make =
    R"(# A spare copy of your program would define setup or main a second time, so it is left out.
defining = $(shell grep -slwE '^int $(1)' {0})
spare = $(if $(filter {1},$(call defining,$(1))),$(filter-out {1},$(call defining,$(1))))
SOURCES := $(filter-out $(call spare,setup) $(call spare,main),$(wildcard {0})))";

constexpr const char* find_sources_in_cmake =
    R"(# A spare copy of your program would define setup or main a second time, so it is left out.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${{CMAKE_SOURCE_DIR}} {0})
set(originals {1})
foreach(function setup main)
  set(defining "")
  foreach(source IN LISTS sources)
    file(STRINGS "${{source}}" lines REGEX "^int ${{function}} *[(]")
    if(lines)
      list(APPEND defining "${{source}}")
    endif()
  endforeach()
  set(spare ${{defining}})
  list(REMOVE_ITEM spare ${{originals}})
  if(NOT "${{spare}}" STREQUAL "${{defining}}")
    list(REMOVE_ITEM sources ${{spare}})
  endif()
endforeach())";

std::string example_folder(const Assignment& assignment) {
  return fmt::format("data/{}/", assignment.example_case().shape.values().at(data_parameter));
}

// A case's files are beside the program when it is graded, but in data/ in a student's folder.
std::vector<std::string> example_arguments(const Assignment& assignment, const FileSet& files) {
  const WholeProgram program = assignment.program.value_or(WholeProgram{});
  std::vector<std::string> words = program.arguments;
  if (!assignment.has_file_cases()) return words;
  const std::string folder = example_folder(assignment);
  if (const auto more = files.find(folder + arguments_file); more != files.end())
    std::ranges::copy(split(more->second), std::back_inserter(words));
  for (std::string& word : words) {
    std::vector<std::string> parts = split(word, ",");
    for (std::string& part : parts) {
      if (files.contains(folder + part) &&
          std::ranges::count(program.answers, part, &ExpectedFile::output) == 0)
        part.insert(0, folder);
    }
    word = fmt::format("{}", fmt::join(parts, ","));
  }
  return words;
}

}  // namespace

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
  for (const std::string& word : example_arguments(assignment, files))
    arguments += " " + replace_all(shell_quote(word), "$", "$$");
  if (!program.standard_input.empty())
    arguments += " < " + shell_quote(example_folder(assignment) + program.standard_input);
  const std::string patterns =
      in_c ? "*.c" : fmt::format("*{}", fmt::join(backend.source_extensions, " *"));
  std::vector<std::string> originals;
  for (const auto& [name, content] : files) {
    // Make would misread a name that has other characters.
    const bool is_plain = std::ranges::all_of(name, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
    });
    if (is_plain &&
        std::ranges::count(backend.source_extensions, fs::path(name).extension().string()) > 0)
      originals.push_back(name);
  }
  const auto finding_sources = [&](const char* pattern) {
    return fmt::format(fmt::runtime(pattern), patterns, fmt::join(originals, " "));
  };
  const std::string cmake_link = link + (in_c ? " m" : "");
  return {{"LAB", assignment.id},
          {"PROGRAM", program.name},
          {"SOURCES", patterns},
          {"FIND_SOURCES", finding_sources(find_sources_in_make)},
          {"FIND_SOURCES_IN_CMAKE", finding_sources(find_sources_in_cmake)},
          {"LANGUAGE", in_c ? "C" : "CXX"},
          {"LANGUAGE_FLAG", in_c ? "-x c" : "-std=c++20"},
          {"ARCHITECTURE", assignment.reference_set(backend.name)->architecture},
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
