#include "authoring/import_lab.hpp"

#include <fmt/format.h>

#include "authoring/data_folder.hpp"
#include "authoring/package_contents.hpp"
#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::authoring {
namespace {

using course::ExpectedFile;

FileSet read_sources(const char* option, const fs::path& path) {
  submission::Submission read = submission::read_submission(path, {.with_makefiles = true});
  if (read.problem) throw UsageError(fmt::format("--{}: {}", option, *read.problem));
  return std::move(read.files);
}

// What students are given and the solution leaves as it is, is the course's own code.
FileSet take_harness(FileSet& solution, FileSet& starter) {
  if (solution == starter)
    throw UsageError("The solution and the template are the same. Check the two paths.");
  FileSet harness;
  for (const auto& [name, content] : starter) {
    if (solution.contains(name) && solution.at(name) == content) harness[name] = content;
  }
  const auto is_own_program = [&](const auto& file) {
    return submission::is_program(file.first) && !harness.contains(file.first);
  };
  // If the work is all in headers or kernel files, the programs stay the students'.
  if (std::ranges::none_of(solution, is_own_program) ||
      std::ranges::none_of(starter, is_own_program))
    std::erase_if(harness, [](const auto& file) { return submission::is_program(file.first); });
  for (const auto& [name, content] : harness) {
    solution.erase(name);
    starter.erase(name);
  }
  return harness;
}

FileSet empty_starter(const FileSet& solution) {
  const auto program =
      std::ranges::find_if(solution, submission::is_program, &FileSet::value_type::first);
  return {{"solution" + fs::path(program->first).extension().string(), R"(#include <stdio.h>

int main(void) {
  // TODO: write the program.
  fprintf(stderr, "The program is not written yet.\n");
  return 1;
}
)"}};
}

std::string attribute(const char* name, std::string value) {
  if (value.empty()) return "";
  for (const auto& [letter, entity] : {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {"\"", "&quot;"}})
    value = replace_all(value, letter, entity);
  return fmt::format(R"( {}="{}")", name, value);
}

std::string tolerance_of(const DataFolder& data, const ExpectedFile& answer, const char* kind) {
  const auto found = data.tolerances.find(answer.tolerance(kind));
  return found != data.tolerances.end() ? fmt::format("{:g}", found->second) : "";
}

std::string case_elements(const DataFolder& data) {
  std::map<std::pair<bool, course::SizeClass>, std::vector<std::string>> by_kind;
  for (const DataFolder::Case& one : data.cases)
    by_kind[{one.secret, one.size}].push_back(one.name);
  std::string elements;
  for (const auto& [kind, names] : by_kind) {
    elements += fmt::format(
        "      <case{}{}{}/>\n", attribute("data", fmt::format("{}", fmt::join(names, " "))),
        attribute("size", kind.second != course::SizeClass::small ? name_of(kind.second) : ""),
        attribute("secret", kind.first ? "true" : ""));
  }
  return elements;
}

std::string manifest_for(const std::string& id, const DataFolder& data, const std::string& backend,
                         bool has_harness) {
  const course::WholeProgram& program = data.program;
  std::string answers;
  for (const ExpectedFile& answer : program.answers) {
    answers +=
        fmt::format("    <answer{}{}{}{}{}{}/>\n", attribute("output", answer.output),
                    attribute("expected", answer.expected),
                    attribute("compare", name_of(answer.form)), attribute("type", answer.type),
                    attribute("absolute", tolerance_of(data, answer, "absolute")),
                    attribute("relative", tolerance_of(data, answer, "relative")));
  }
  return fmt::format(R"(<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="{0}">
  <code student-files="README.md"/>
{1}  <program name="{0}"{2}{3}{4}>
{5}  </program>
  <correctness>
    <group name="cases" title="test cases" marks="80">
{6}    </group>
  </correctness>
  <safety marks="20"/>
  <backend name="{7}"><rung name="naive" folder="{7}"/><rung name="handout" folder="{7}"/></backend>
</assignment>
)",
                     id, has_harness ? "  <harness folder=\"harness\"/>\n" : "",
                     attribute("arguments", fmt::format("{}", fmt::join(program.arguments, " "))),
                     attribute("stdin", program.standard_input),
                     attribute("keep-inputs", program.keeps_inputs ? "true" : ""), answers,
                     case_elements(data), backend);
}

// How the program is run and checked, for both staff and students.
std::string contract_of(const std::string& id, const DataFolder& data) {
  const course::WholeProgram& program = data.program;
  std::string text = "The program is run beside a test case's input files, as:\n\n    ./" + id;
  for (const std::string& word : program.arguments) text += " " + word;
  if (data.cases[0].files.contains(course::arguments_file))
    text += fmt::format(" $(cat {})", course::arguments_file);
  text += program.standard_input.empty() ? "\n\n" : " < " + program.standard_input + "\n\n";
  for (const ExpectedFile& answer : program.answers) {
    constexpr std::array ways{"as text", "as a list of numbers", "byte for byte", "as an image"};
    text += fmt::format("{} is compared with the case's {}, {}.",
                        answer.output == "stdout" ? "What it prints"
                                                  : "The file " + answer.output + " that it writes",
                        answer.expected, ways.at(static_cast<std::size_t>(answer.form)));
    if (const std::string absolute = tolerance_of(data, answer, "absolute"); !absolute.empty()) {
      const std::string relative = tolerance_of(data, answer, "relative");
      text += fmt::format("\nEach value may be off by {}{}.", absolute,
                          relative.empty() ? "" : ", plus " + relative + " of its size");
    }
    text += "\n";
  }
  return text;
}

std::string list_of_cases(const DataFolder& data, bool secret) {
  std::vector<std::string> names;
  for (const DataFolder::Case& one : data.cases) {
    if (one.secret == secret) names.push_back(one.name);
  }
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

ImportedLab import_lab(const std::string& id, const LabSources& sources,
                       const Installation& installation) {
  const course::Course built_in(installation.course(), installation);
  FileSet solution = read_sources("solution", sources.solution);
  const std::vector<const course::Backend*> fitting =
      submission::detect_backends(solution, built_in.backends());
  if (fitting.size() != 1 || fitting[0]->needs_driver) {
    throw UsageError(
        "--solution: gpulab needs the files of one CUDA, HIP, OpenCL or OpenMP program.");
  }
  const course::Backend& backend = *fitting[0];
  const DataFolder data = read_data_folder(sources.data, solution);
  FileSet starter =
      sources.starter ? read_sources("template", *sources.starter) : empty_starter(solution);
  FileSet harness = take_harness(solution, starter);
  if (data.uses_libwb && !solution.contains("wb.h"))
    harness.emplace("wb.h", read_file(installation.sdk() / "kit/wb.h"));

  ImportedLab lab;
  const std::string folder = "assignments/" + id;
  lab.files[folder + "/assignment.xml"] = manifest_for(id, data, backend.name, !harness.empty());
  lab.files[folder + "/README.md"] = fmt::format(
      "# {}\n\n{}\nThe public test cases are in `data`. `gpulab check` runs them, and `gpulab "
      "submit` packs your work.\n",
      id, contract_of(id, data));
  lab.files.merge(below(folder + "/harness", harness));
  lab.files.merge(below(fmt::format("reference/{}/{}", id, backend.name), solution));
  lab.files.merge(below(fmt::format("templates/{}/{}", id, backend.name), starter));
  for (const DataFolder::Case& one : data.cases)
    lab.files.merge(below(fmt::format("datasets/{}/{}", id, one.name), one.files));

  lab.understood =
      fmt::format("The solution is for {}. {}Public cases: {}\nSecret cases: {}\n", backend.title,
                  contract_of(id, data), list_of_cases(data, false), list_of_cases(data, true));
  if (!harness.empty()) {
    std::vector<std::string> names;
    for (const auto& [name, content] : harness) names.push_back(name);
    lab.understood += fmt::format("The course's own code, which replaces students' copies: {}\n",
                                  fmt::join(names, ", "));
  }
  return lab;
}

}  // namespace gpulab::authoring
