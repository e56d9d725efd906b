#include "submission/notebook.hpp"

#include <nlohmann/json.hpp>

#include "submission/names.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::submission {
namespace {

// The format allows one string, or a list of lines.
std::string source_of(const nlohmann::json& cell) {
  const auto source = cell.find("source");
  if (source == cell.end()) return {};
  std::string text;
  for (const nlohmann::json& part : *source) {
    if (part.is_string()) text += part.get_ref<const std::string&>();
  }
  return text;
}

// Colab's working folder is /content. Of any other path that leads out, only the name is kept.
fs::path file_named(std::string_view text) {
  if (text.size() > 1 && contains("\"'", text.substr(0, 1)) && text.back() == text.front())
    text = text.substr(1, text.size() - 2);
  if (text.starts_with("/content/")) text.remove_prefix(std::string_view("/content/").size());
  const fs::path file = fs::path(text).lexically_normal();
  return file.is_absolute() || file.string().starts_with("..") ? file.filename() : file;
}

// False if the cell writes no file.
bool run_cell(std::string_view cell, NotebookFiles& written) {
  cell.remove_prefix(std::min(cell.find_first_not_of(white_space), cell.size()));
  const std::string_view magic = cell.substr(0, cell.find('\n'));
  const std::vector<std::string> words = split(magic);
  if (words.size() < 2 || (words[0] != "%%writefile" && words[0] != "%%file")) return false;
  std::string_view name = trim(magic.substr(words[0].size()));
  const auto is_append = [](const std::string& word) { return word == "-a" || word == "--append"; };
  const bool appends = is_append(words[1]) || is_append(words.back());
  if (is_append(words[1])) {
    name = trim(name.substr(words[1].size()));
  } else if (appends) {
    name = trim(name.substr(0, name.size() - words.back().size()));
  }
  const fs::path file = file_named(name);
  if (!file.has_filename() || file.filename() == "." || file.filename() == ".." ||
      contains(name, std::string_view("\0", 1)))
    return false;

  std::string content(cell.substr(std::min(magic.size() + 1, cell.size())));
  if (!content.ends_with('\n')) content += '\n';
  std::string& kept = written.files[file];
  written.has_other_code |= !appends && !kept.empty() && kept != content;
  if (!appends) kept.clear();
  kept += content;
  return true;
}

}  // namespace

bool is_notebook(const fs::path& file) { return has_extension(file, {".ipynb"}); }

std::optional<NotebookFiles> read_notebook(std::string_view text) {
  const auto notebook =
      nlohmann::json::parse(without_byte_order_mark(std::string(text)), nullptr, false);
  const auto cells = notebook.find("cells");
  if (cells == notebook.end() || !cells->is_array()) return std::nullopt;
  NotebookFiles written;
  for (const nlohmann::json& cell : *cells) {
    const auto type = cell.find("cell_type");
    if (type != cell.end() && *type != "code") continue;
    const std::string source = source_of(cell);
    if (!run_cell(source, written))
      written.has_other_code |= contains(source, "#include") || contains(source, "__global__");
  }
  return written;
}

}  // namespace gpulab::submission
