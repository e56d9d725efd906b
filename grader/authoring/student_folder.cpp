#include "authoring/student_folder.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "authoring/package_contents.hpp"
#include "submission/names.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::authoring {
namespace {

constexpr std::size_t most_notebook_file_bytes = 256U << 10U;

class Cells {
 public:
  void add_text(const std::string& text) { add("markdown", text); }

  void add_code(const std::string& code) {
    add("code", code).update({{"execution_count", nullptr}, {"outputs", nlohmann::json::array()}});
  }

  void add_file(const std::string& name, const std::string& content) {
    add_code(fmt::format("%%writefile {}\n{}", name, content));
  }

  [[nodiscard]] const nlohmann::json& json() const { return cells_; }

 private:
  nlohmann::json& add(const char* type, const std::string& source) {
    return cells_.emplace_back(nlohmann::json{
        {"cell_type", type}, {"metadata", nlohmann::json::object()}, {"source", source}});
  }

  nlohmann::json cells_ = nlohmann::json::array();
};

std::string as_base64(const std::string& content) {
  return to_base64(std::as_bytes(std::span(content)));
}

// A notebook is one file, so the hand-out's pictures go inside it.
std::string handout_with_pictures(const FileSet& folder) {
  std::string handout = folder.at("README.md");
  for (const auto& [name, content] : folder) {
    const std::string kind = lower_case(fs::path(name).extension());
    if (kind != ".svg" && kind != ".png") continue;
    handout = replace_all(handout, fmt::format("]({})", name),
                          fmt::format("](data:image/{};base64,{})",
                                      kind == ".svg" ? "svg+xml" : "png", as_base64(content)));
  }
  return handout;
}

// One short cell writes all the files that the student does not edit. Only %%writefile cells are
// read as their work.
std::string cell_that_writes(const FileSet& files) {
  std::string code = "# @title Write the lab's own files\nimport base64, pathlib\nfiles = {\n";
  for (const auto& [name, content] : files)
    code +=
        fmt::format("    {}: \"{}\",\n", nlohmann::json(as_utf8(name)).dump(), as_base64(content));
  return code + R"(}
for name, content in files.items():
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_bytes(base64.b64decode(content)))";
}

void add_remote_cells(Cells& cells) {
  cells.add_text(
      "## Check and submit\n\nThe next cell asks for your token, which is the last part of your "
      "invitation link. The token is not saved in the notebook.");
  cells.add_code(
      "import getpass, os\nif \"GPULAB_TOKEN\" not in os.environ:\n"
      "    os.environ[\"GPULAB_TOKEN\"] = getpass.getpass(\"Token: \")\n!make remote-check");
  cells.add_text("To hand in your work, remove the `#` in the next cell, and run it.");
  cells.add_code("# !make remote-submit");
}

}  // namespace

void remove_secret_data(const course::Assignment& assignment, const std::set<std::string>& secret,
                        FileSet& folder) {
  const fs::path datasets = fs::path("datasets") / assignment.id;
  for (const fs::path file : secret) {
    if (is_within(file, datasets)) folder.erase("data" / file.lexically_relative(datasets));
  }
}

void add_remote_commands(const Installation& installation, const course::Assignment& assignment,
                         const std::string& url, FileSet& folder) {
  // Each of these is added to the end of a file of that name, if the folder has one.
  for (const auto& [name, content] :
       scripts_of(installation, "remote", {{"LAB", assignment.id}, {"URL", url}})) {
    std::string& file = folder[name == "gitignore" ? ".gitignore" : name];
    file += (file.empty() ? "" : "\n") + content;
  }
}

std::string to_notebook(const course::Assignment& assignment, const FileSet& folder) {
  const course::FileRules rules = assignment.file_rules();
  FileSet own;
  FileSet given;
  std::vector<std::string> left_out;
  for (const auto& [name, content] : folder) {
    if (submission::is_junk(name)) continue;
    const bool is_own = submission::is_taken(name, rules) && !rules.provided.contains(name) &&
                        !name.starts_with("data/");
    if (is_own || content.size() <= most_notebook_file_bytes) {
      (is_own ? own : given)[name] = content;
    } else {
      left_out.push_back(name);
    }
  }

  Cells cells;
  cells.add_text(folder.contains("README.md") ? handout_with_pictures(folder)
                                              : "# " + assignment.title);
  cells.add_text(
      fmt::format("## Set up\n\nOn Colab, choose a GPU under Runtime, Change runtime type. Then "
                  "run the next cell once.{}",
                  left_out.empty() ? ""
                                   : fmt::format(" These files are too large for a notebook: {}.",
                                                 fmt::join(left_out, ", "))));
  // %%writefile makes no folders.
  for (const auto& [name, content] : own) {
    if (fs::path(name).has_parent_path()) given.emplace(name, content);
  }
  cells.add_code(cell_that_writes(given));
  if (!assignment.program) {
    cells.add_text("This header declares what you must write.");
    cells.add_code("!cat " + shell_quote(assignment.header.filename()));
  }
  cells.add_text(
      "## Your work\n\nEdit the code below, and run its cell to save it. Keep the `%%writefile` "
      "line. If you hand in this notebook, only the cells with such a line are graded.");
  for (const auto& [name, content] : own) cells.add_file(name, content);
  cells.add_text("## Run it on the example data");
  cells.add_code("!make run");
  if (folder.contains("remote.sh")) add_remote_cells(cells);

  return nlohmann::json{
             {"nbformat", 4},
             {"nbformat_minor", 4},
             {"metadata",
              {{"accelerator", "GPU"},
               {"kernelspec",
                {{"name", "python3"}, {"display_name", "Python 3"}, {"language", "python"}}}}},
             {"cells", cells.json()}}
             .dump(1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

}  // namespace gpulab::authoring
