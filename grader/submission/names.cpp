#include "submission/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>
#include <utility>

#include "submission/tokens.hpp"
#include "support/text.hpp"

namespace gpulab::submission {
namespace {

// In an #include, or as the name of a file to open.
bool is_mentioned(const std::string& name, const FileSet& files) {
  return std::ranges::any_of(files, [&](const auto& file) {
    return contains(file.second, name + '"') || contains(file.second, name + '>');
  });
}

std::vector<std::string> quoted_source_names(std::string_view code) {
  std::vector<std::string> names;
  for (const Token& token : tokens_of(code)) {
    const std::string_view text = token.spelling;
    if (token.kind != Token::Kind::text || text.size() < 3 || text.size() > 255) continue;
    if (std::string quoted(text.substr(1, text.size() - 2)); is_source(quoted))
      names.push_back(std::move(quoted));
  }
  return names;
}

}  // namespace

bool has_extension(const fs::path& file, const std::vector<std::string>& extensions) {
  return std::ranges::count(extensions, lower_case(file.extension())) > 0;
}

bool is_program(const fs::path& file) {
  return has_extension(file, split(".cu .hip .cpp .cc .cxx .c"));
}

bool is_source(const fs::path& file) {
  return is_program(file) ||
         has_extension(file, split(".cl .clh .cuh .h .hh .hpp .hxx .inc .inl .ipp .tpp"));
}

bool is_makefile(const fs::path& file) {
  const std::string name = without_copy_mark(lower_case(file.filename()));
  return name == "makefile" || name == "gnumakefile" || name == "makefile.txt";
}

bool is_taken(const fs::path& file, const course::FileRules& rules) {
  return is_source(file) ||
         (rules.with_makefiles && (is_makefile(file) || has_extension(file, {".mk"})));
}

bool is_junk(const fs::path& path) {
  return std::ranges::any_of(path, [](const fs::path& part) {
    const std::string& name = part.native();
    const bool kept_by_nvcc =
        contains(name, ".cudafe1.") || name.ends_with(".fatbin.c") || name.ends_with(".reg.c");
    return name.starts_with('.') || name == "__MACOSX" || name == "CMakeFiles" || kept_by_nvcc;
  });
}

bool is_provided(const fs::path& file, const FileSet& provided) {
  return std::ranges::any_of(provided, [&](const auto& ours) {
    return lower_case(fs::path(ours.first).filename()) == lower_case(file.filename());
  });
}

std::string without_copy_mark(const std::string& name) {
  static const std::regex mark(
      R"((-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\)){1,3}((\.tar)?\.\w+)?$)");
  return std::regex_replace(name, mark, "$3");
}

FileSet with_names_restored(const FileSet& files, const FileSet& provided) {
  FileSet restored;
  for (const auto& [name, content] : files) {
    const std::string own = fs::path(name).filename();
    const std::string plain = without_copy_mark(own);
    std::string chosen = name;
    if (plain != own && !is_mentioned(own, files) &&
        (is_provided(plain, provided) || is_mentioned(plain, files))) {
      chosen = fs::path(name).replace_filename(plain);
    }
    std::ranges::replace_if(
        chosen,
        [](unsigned char letter) { return letter < ' ' || letter == '"' || letter == '\\'; }, '_');
    const bool is_used = files.contains(chosen) || restored.contains(chosen);
    if (!is_provided(chosen, provided) || !is_used || chosen == name) {
      restored[is_used ? name : chosen] = content;
    }
  }
  return restored;
}

FileSet with_quoted_names_respelled(FileSet files, const FileSet& provided) {
  std::multimap<std::string, fs::path> by_small_name;
  for (const FileSet* some : {&std::as_const(files), &provided}) {
    for (const auto& [name, content] : *some) by_small_name.emplace(lower_case(name), name);
  }
  // The compiler looks beside the file first, and then at the top.
  const auto respelled = [&](const fs::path& folder, const std::string& quoted) {
    for (const fs::path& base : {folder, fs::path()}) {
      if (files.contains((base / quoted).lexically_normal()) || provided.contains(quoted)) break;
      const std::string wanted =
          lower_case((base / replace_all(quoted, "\\", "/")).lexically_normal());
      if (by_small_name.count(wanted) == 1)
        return by_small_name.find(wanted)->second.lexically_relative(base).string();
    }
    return quoted;
  };
  for (auto& [name, content] : files) {
    std::map<std::string, std::string> changes;
    for (const std::string& quoted :
         quoted_source_names(is_source(name) ? std::string_view(content) : ""))
      changes.emplace(fmt::format(R"("{}")", quoted),
                      fmt::format(R"("{}")", respelled(fs::path(name).parent_path(), quoted)));
    std::erase_if(changes, [](const auto& change) { return change.first == change.second; });
    for (const auto& [from, to] : changes) content = replace_all(std::move(content), from, to);
  }
  return files;
}

FileSet without_courses(const FileSet& files, const std::vector<fs::path>& courses) {
  FileSet own = files;
  for (const fs::path& course : courses) {
    for (const char* folder : {"assignments", "backends", "datasets", "reference", "templates"}) {
      std::erase_if(own, [&](const auto& file) { return is_within(file.first, course / folder); });
    }
  }
  // With nothing else, the student has worked in the course's own template.
  return std::ranges::any_of(own, is_program, &FileSet::value_type::first) ? own : files;
}

FileSet without_copies(FileSet files) {
  std::vector<fs::path> programs;
  for (const auto& [name, content] : files) {
    if (is_program(name) && !is_mentioned(fs::path(name).filename(), files))
      programs.emplace_back(name);
  }
  std::ranges::stable_sort(programs, {}, [](const fs::path& one) { return one.native().size(); });
  // Compared by extension and content, because the same text as .cu and as .cpp leaves the back end
  // in doubt.
  std::map<std::pair<std::string, std::string>, fs::path> originals;
  for (const fs::path& program : programs) {
    if (!files.contains(program)) continue;
    const auto [original, is_new] =
        originals.emplace(std::pair(lower_case(program.extension()), files.at(program)), program);
    if (is_new || !files.contains(original->second)) continue;
    files.erase(program);
    const fs::path here = program.parent_path();
    const fs::path there = original->second.parent_path();
    if (here.empty() || here == there) continue;
    std::erase_if(files, [&](const auto& file) {
      if (!is_within(file.first, here)) return false;
      const auto twin = files.find(there / fs::path(file.first).lexically_relative(here));
      return twin != files.end() && twin->second == file.second;
    });
  }
  return files;
}

FileSet without_wrapping_folders(FileSet files) {
  while (!files.empty()) {
    const std::string& first = files.begin()->first;
    const std::string folder = first.substr(0, first.find('/') + 1);
    if (folder.empty() || !files.rbegin()->first.starts_with(folder)) break;
    FileSet inner;
    for (auto& [name, content] : files) inner[name.substr(folder.size())] = std::move(content);
    files = std::move(inner);
  }
  return files;
}

}  // namespace gpulab::submission
