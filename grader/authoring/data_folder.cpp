#include "authoring/data_folder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <regex>
#include <set>

#include "plugin/text.hpp"
#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::authoring {
namespace {

using course::ExpectedFile;
using Names = std::vector<std::string>;

bool is_expected(const fs::path& file) {
  const std::string stem = lower_case(file.stem());
  return stem == "out" || stem.starts_with("output") || stem.starts_with("expected") ||
         stem.starts_with("answer") || submission::has_extension(file, {".out", ".ans"});
}

// In the order of their names, with 9 before 10.
std::vector<fs::path> case_folders(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw UsageError(fmt::format("--data: {} is not a folder.", folder.string()));
  std::vector<fs::path> folders = folders_with(folder, ".");
  std::erase_if(folders, [](const fs::path& one) { return submission::is_junk(one.filename()); });
  if (folders.empty()) {
    throw UsageError(fmt::format(
        "{} has no subfolders. Give each test case a subfolder, with its input.txt and output.txt.",
        folder.string()));
  }
  std::ranges::sort(folders, [](const fs::path& a, const fs::path& b) {
    return ::strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return folders;
}

// A name that differs only in letter case from one in `first`, the first case, gets that spelling.
DataFolder::Case read_case(const fs::path& folder, const FileSet& first) {
  DataFolder::Case read{
      std::regex_replace(folder.filename().string(), std::regex("[^A-Za-z0-9_.-]"), "_")};
  std::size_t bytes = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    std::string name = file.lexically_relative(folder);
    if (fs::is_directory(file) || submission::is_junk(name)) continue;
    if (!is_readable_file(file))
      throw UsageError(file.string() + " cannot be read, so nothing was written.");
    for (const auto& [known, content] : first) {
      if (lower_case(known) == lower_case(name) && !fs::exists(folder / known)) name = known;
    }
    bytes += read.files.emplace(name, read_file(file)).first->second.size();
  }
  for (const auto& [name, content] : first) {
    if (read.files.contains(name) ||
        (!is_expected(name) && read.files.contains(course::arguments_file)))
      continue;
    throw UsageError(
        fmt::format("{} is missing, though the first case has such a file. Nothing was written.",
                    (folder / name).string()));
  }
  read.size = bytes > (4U << 20U)     ? course::SizeClass::large
              : bytes > (256U << 10U) ? course::SizeClass::medium
                                      : course::SizeClass::small;
  return read;
}

// The most digits that any expected number has after its point. Nothing if all are whole.
std::optional<int> decimals_in(const std::vector<DataFolder::Case>& cases,
                               const std::string& file) {
  std::optional<int> most;
  for (const DataFolder::Case& one : cases) {
    for (const std::string& word :
         split(without_byte_order_mark(one.files.at(file)), " \t\r\n,;")) {
      const std::size_t point = word.find('.');
      if (point == std::string::npos || !plugin::number_in<double>(word)) continue;
      const std::size_t end = std::min(word.find_first_of("eE"), word.size());
      most = std::max(most.value_or(0), static_cast<int>(end - point - 1));
    }
  }
  return most;
}

ExpectedFile answer_for(const std::string& file, bool uses_libwb, bool is_printed,
                        DataFolder& data) {
  const std::string content = without_byte_order_mark(data.cases[0].files.at(file));
  ExpectedFile answer{.output = is_printed ? "stdout" : file, .expected = file};
  if (submission::has_extension(file, {".ppm", ".pgm", ".pbm", ".pnm"})) {
    answer.form = ExpectedFile::Form::image;
    data.tolerances[answer.tolerance("absolute")] = 2;
  } else if (contains(content, std::string_view("\0", 1)) ||
             submission::has_extension(file, {".bin"})) {
    answer.form = ExpectedFile::Form::binary;
    answer.type = "uint8";
  } else {
    if (submission::has_extension(file, {".csv", ".tsv"}) ||
        (uses_libwb && !submission::has_extension(file, {".txt"})))
      answer.form = ExpectedFile::Form::numbers;
    if (const auto decimals = decimals_in(data.cases, file)) {
      data.tolerances[answer.tolerance("absolute")] = 2 / std::pow(10, std::clamp(*decimals, 1, 4));
      data.tolerances[answer.tolerance("relative")] = 1e-3;
    }
  }
  return answer;
}

// What libwb's -t calls that answer.
std::string libwb_type(const ExpectedFile& answer, const DataFolder& data,
                       const FileSet& solution) {
  if (answer.form == ExpectedFile::Form::image) return "image";
  if (answer.form == ExpectedFile::Form::text) return "text";
  const std::string expected = data.cases[0].files.at(answer.expected);
  if (split(expected.substr(0, expected.find('\n'))).size() == 2) return "matrix";
  const bool reads_integers = std::ranges::any_of(
      solution, [](const auto& file) { return contains(file.second, "\"Integer\""); });
  return reads_integers && !decimals_in(data.cases, answer.expected) ? "integral_vector" : "vector";
}

void describe_program(const Names& inputs, const Names& expected, const FileSet& solution,
                      DataFolder& data) {
  course::WholeProgram& program = data.program;
  const bool uses_libwb = data.uses_libwb;
  const auto is_text = [](const std::string& file) {
    return submission::has_extension(file, {".txt", ".in", ".out", ".ans"});
  };
  const bool prints = !uses_libwb && expected.size() == 1 && is_text(expected[0]);
  for (const std::string& file : expected)
    program.answers.push_back(answer_for(file, uses_libwb, prints, data));

  if (uses_libwb) {
    program.arguments = {"-i", fmt::format("{}", fmt::join(inputs, ",")),     "-o", expected[0],
                         "-t", libwb_type(program.answers[0], data, solution)};
    program.keeps_inputs = true;
    return;
  }
  if (inputs.size() == 1 && is_text(inputs[0]) &&
      !data.cases[0].files.contains(course::arguments_file)) {
    program.standard_input = inputs[0];
    return;
  }
  if (data.cases[0].files.contains(course::arguments_file)) return;
  program.arguments = inputs;
  if (!prints) program.arguments.insert(program.arguments.end(), expected.begin(), expected.end());
}

}  // namespace

DataFolder read_data_folder(const fs::path& folder, const FileSet& solution) {
  DataFolder data{.uses_libwb =
                      std::ranges::count(submission::included_names(solution), "wb.h") > 0};
  const std::vector<fs::path> folders = case_folders(folder);
  for (const fs::path& one : folders) {
    DataFolder::Case read = read_case(one, data.cases.empty() ? FileSet{} : data.cases[0].files);
    if (std::ranges::count(data.cases, read.name, &DataFolder::Case::name) > 0)
      throw UsageError(
          fmt::format("Two cases would be called {}. Rename {}.", read.name, one.string()));
    read.secret = data.cases.size() % 2 == 1;
    data.cases.push_back(std::move(read));
  }

  Names inputs;
  Names expected;
  for (const auto& [name, content] : data.cases[0].files) {
    if (name != course::arguments_file) (is_expected(name) ? expected : inputs).push_back(name);
  }
  if (expected.empty()) {
    throw UsageError(
        fmt::format("{} has no expected output. Start that file's name with \"output\", "
                    "\"expected\" or \"answer\".",
                    folders[0].string()));
  }
  describe_program(inputs, expected, solution, data);
  return data;
}

}  // namespace gpulab::authoring
