#include "execution/file_problem.hpp"

#include <fmt/format.h>

#include "execution/file_comparison.hpp"
#include "plugin/text.hpp"
#include "submission/names.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::execution {
namespace {

// However the course saved a text file, a solution reads the same lines.
std::string as_plain_text(const std::string& bytes) {
  const std::string text = without_byte_order_mark(bytes);
  if (contains(text, std::string_view("\0", 1))) return bytes;
  std::string plain;
  for (const std::string& line : lines_of(text))
    plain += line.substr(0, line.find_last_not_of(" \t") + 1) + "\n";
  return plain;
}

FileSet files_of_case(const fs::path& folder) {
  FileSet files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    const fs::path name = file.lexically_relative(folder);
    if (fs::is_directory(file) || submission::is_junk(name)) continue;
    if (!is_readable_file(file)) throw std::invalid_argument(file.string() + " cannot be read");
    files[name] = read_file(file);
  }
  return files;
}

class FileProblem : public plugin::Problem {
 public:
  FileProblem(const course::WholeProgram& program, const fs::path& folder,
              const std::map<std::string, double>& tolerances) {
    FileSet files = files_of_case(folder);
    const auto required = [&](const std::string& name) -> const std::string& {
      if (!files.contains(name))
        throw std::invalid_argument((folder / name).string() + " is missing");
      return files.at(name);
    };
    for (const course::ExpectedFile& file : program.answers) {
      const auto tolerance = [&](const char* of) {
        return tolerances.contains(file.tolerance(of)) ? tolerances.at(file.tolerance(of)) : 0;
      };
      add_answer({file, required(file.expected), {tolerance("absolute"), tolerance("relative")}},
                 folder);
    }
    if (!program.standard_input.empty()) (void)required(program.standard_input);
    for (const course::ExpectedFile& file : program.answers) {
      files.erase(file.expected);
      files.erase(file.output);
    }

    for (const auto& [name, content] : files) {
      const bool is_text = !program.keeps_inputs &&
                           submission::has_extension(name, {".txt", ".csv", ".tsv", ".in", ".mtx"});
      const plugin::Array input = plugin::array_of_text(is_text ? as_plain_text(content) : content);
      inputs[name == course::arguments_file   ? "arguments"
             : name == program.standard_input ? "stdin"
                                              : name] = input;
    }
  }

  std::optional<std::string> check(const plugin::Arrays& outputs) override {
    for (const auto& [file, expected, tolerance] : answers_) {
      const std::string_view actual = plugin::text_of(outputs.at(file.output));
      if (auto mismatch = compare_file(file, actual, expected, tolerance))
        return actual.empty() && file.form != course::ExpectedFile::Form::text
                   ? file.output + " is empty or missing."
                   : mismatch;
    }
    return std::nullopt;
  }

 private:
  struct Answer {
    course::ExpectedFile file;
    std::string expected;
    Tolerance tolerance;
  };

  void add_answer(Answer answer, const fs::path& folder) {
    try {
      if (compare_file(answer.file, answer.expected, answer.expected, answer.tolerance))
        throw std::invalid_argument("holds a NaN, which no output can match");
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(
          fmt::format("{} {}", (folder / answer.file.expected).string(), error.what()));
    }
    // There is room for more digits, or for an image that is written as text.
    output_bytes[answer.file.output] = 8 * answer.expected.size();
    answers_.push_back(std::move(answer));
  }

  std::vector<Answer> answers_;
};

}  // namespace

std::unique_ptr<plugin::Problem> problem_from_files(
    const course::WholeProgram& program, const fs::path& folder,
    const std::map<std::string, double>& tolerances) {
  return std::make_unique<FileProblem>(program, folder, tolerances);
}

}  // namespace gpulab::execution
