// Reads the parts of a manifest that say what a solution is: <code>, <harness>, <function> and
// <program>.
#include <fmt/format.h>

#include <algorithm>

#include "course/generated.hpp"
#include "course/manifest_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::course {
namespace {

std::vector<fs::path> listed_files(const Element& element, const fs::path& folder,
                                   const std::string& names) {
  std::vector<fs::path> files;
  for (const std::string& name : split(names)) files.push_back(element.existing(folder, name));
  return files;
}

// The first public case that calls the function, and that takes work if any does.
ExampleCall example_of(const Function& function, const Element& element, const Function& first,
                       const Assignment& assignment) {
  const Case* best = nullptr;
  for (const Case& one : assignment.cases) {
    const auto named = one.shape.values().find(function_parameter);
    const std::string& called = named != one.shape.values().end() ? named->second : first.name;
    if (called == function.name && !one.secret &&
        (best == nullptr || (best->trivial && !one.trivial)))
      best = &one;
  }
  if (best == nullptr) {
    element.reject("no public case calls " + function.name,
                   fmt::format(R"(add a <group function="{}">)", function.name));
  }
  return {&function, best->shape.values()};
}

Function add_function(const Element& element, std::span<const Function> earlier,
                      bool is_one_of_several, Assignment& assignment) {
  Function function = read_function(element, is_one_of_several, assignment.tolerances);
  if (std::ranges::count(earlier, function.name, &Function::name) > 0)
    element.reject("there is already a function called " + function.name, "rename one");
  if (!earlier.empty() && earlier[0].on_device != function.on_device)
    element.reject("the functions' arrays are in different memories",
                   "give each <function> the same memory");
  for (const char* attribute : {"serial", "diagnosis"}) {
    if (attribute != std::string_view("serial") && !element.has(attribute)) continue;
    for (fs::path& source : listed_sources(element, attribute, assignment.folder)) {
      if (std::ranges::count(assignment.plugin_sources, source) == 0)
        assignment.plugin_sources.push_back(std::move(source));
    }
  }
  for (const Argument& argument : function.arguments) {
    if (function.on_device && argument.kind != Argument::Kind::scalar)
      assignment.device_arrays.push_back(argument.name);
  }
  return function;
}

void generate_code(const std::vector<Element>& elements, Assignment& assignment) {
  std::vector<Function> functions;
  functions.reserve(elements.size());
  for (const Element& element : elements)
    functions.push_back(add_function(element, functions, elements.size() > 1, assignment));
  const auto generate = [&](const char* name, std::string source) {
    return assignment.generated.emplace(assignment.folder / name, std::move(source)).first->first;
  };
  const std::string header = assignment.header.lexically_relative(assignment.folder);
  assignment.adapter = generate("generated_adapter.cpp", adapter_source(functions, header));
  assignment.plugin_sources.push_back(
      generate("generated_plugin.cpp", plugin_source(functions, header)));
  if (std::ranges::count(assignment.student_files, "main.cpp", &fs::path::filename) > 0) return;

  std::vector<ExampleCall> calls;
  calls.reserve(functions.size());
  for (const Function& function : functions)
    calls.push_back(example_of(function, elements[calls.size()], functions[0], assignment));
  assignment.student_files.push_back(
      generate("main.cpp", main_source(calls, assignment.header.filename(), false)));
  if (functions[0].on_device)
    assignment.main_for_device = main_source(calls, assignment.header.filename(), true);
}

ExpectedFile read_answer(const Element& answer, std::map<std::string, double>& tolerances) {
  answer.allow("output expected compare type ignore absolute relative");
  ExpectedFile file{.output = answer.text("output", "stdout"),
                    .expected = answer.text("expected"),
                    .form = answer.one_of<ExpectedFile::Form>("compare", "text"),
                    .ignored = split(answer.text("ignore", ""), "|")};
  const bool is_binary = file.form == ExpectedFile::Form::binary;
  if (is_binary) file.type = split(number_types).at(answer.choice("type", number_types));
  answer.allow(fmt::format("output expected compare absolute relative {}",
                           is_binary                                ? "type"
                           : file.form == ExpectedFile::Form::image ? ""
                                                                    : "ignore"));
  for (const char* setting : {"absolute", "relative"}) {
    if (answer.has(setting))
      tolerances[file.tolerance(setting)] = answer.number(setting, {0, 1e30});
  }
  return file;
}

// A file that is missing shows here, and not half way through a class.
void check_case_files(Case& test_case, const Assignment& assignment, const WholeProgram& program) {
  const auto named = test_case.shape.values().find(data_parameter);
  if (named == test_case.shape.values().end()) {
    throw UsageError(fmt::format(
        "{}: this lab's cases are folders of files.\n  To fix it: write <case data=\"FOLDER\"/>.",
        test_case.origin));
  }
  test_case.has_secret_data = test_case.secret;
  std::vector<std::string> names{program.standard_input};
  for (const ExpectedFile& answer : program.answers) names.push_back(answer.expected);
  for (const std::string& name : names) {
    const fs::path file = assignment.datasets() / named->second / name;
    if (name.empty() || is_readable_file(file)) continue;
    throw UsageError(
        fmt::format("{}: {} is missing, or cannot be read.\n  To fix it: put the file there, or "
                    "remove the case.",
                    test_case.origin, file.string()));
  }
}

void read_program(const Element& element, const std::optional<Element>& code,
                  Assignment& assignment) {
  element.allow("name arguments stdin keep-inputs", "answer");
  WholeProgram& program =
      assignment.program.emplace(WholeProgram{.name = element.identifier("name"),
                                              .arguments = split(element.text("arguments", "")),
                                              .standard_input = element.text("stdin", ""),
                                              .keeps_inputs = element.flag("keep-inputs")});
  for (const Element& answer : element.all("answer")) {
    ExpectedFile file = read_answer(answer, assignment.tolerances);
    if (std::ranges::count(program.answers, file.output, &ExpectedFile::output) > 0)
      answer.reject(file.output + " already has an <answer>", "remove one of the two");
    program.answers.push_back(std::move(file));
  }
  if (code && code->has("plugin")) {
    element.allow("name arguments");
    assignment.plugin_sources = listed_sources(*code, "plugin", assignment.folder);
    return;
  }
  if (program.answers.empty()) {
    element.reject("nothing says what the program's right output is",
                   R"(add an <answer> here, or plugin="…" to <code>)");
  }
  for (Case& test_case : assignment.cases) check_case_files(test_case, assignment, program);
}

}  // namespace

// The plug-in and the adapter are compiled from a copy of the lab's folder, and of nothing else.
std::vector<fs::path> listed_sources(const Element& element, const char* attribute,
                                     const fs::path& folder) {
  std::vector<fs::path> files = listed_files(element, folder, element.text(attribute));
  const auto is_inside = [&](const fs::path& file) {
    return is_within(file.lexically_normal(), folder.lexically_normal());
  };
  if (files.empty() || !std::ranges::all_of(files, is_inside)) {
    element.reject(fmt::format("{} must name source in {}", attribute, folder.string()),
                   "put the source there, and name it here", attribute);
  }
  return files;
}

void read_code(const Element& root, Assignment& assignment) {
  const std::vector<Element> functions = root.all("function");
  const std::optional<Element> program = root.at_most_one("program");
  const std::optional<Element> given = root.at_most_one("code");
  if (given) {
    given->allow("header adapter plugin student-files");
    assignment.student_files =
        listed_files(*given, assignment.folder, given->text("student-files", ""));
  }
  for (const Element& harness : root.all("harness")) {
    const fs::path folder =
        listed_sources(harness.allow("folder library"), "folder", assignment.folder).front();
    if (!fs::is_directory(folder))
      harness.reject(folder.string() + " is not a folder",
                     "put the course's code in a folder, and name that");
    assignment.harnesses.push_back({folder, harness.flag("library") || !program});
  }
  if (program) {
    if (!functions.empty() || (given && (given->has("header") || given->has("adapter")))) {
      program->reject("a whole program has no function for gpulab to call",
                      "remove either it, or <function> and the header and adapter of <code>");
    }
    read_program(*program, given, assignment);
    return;
  }
  const Element code = root.one("code");
  assignment.header = code.existing(assignment.folder, code.text("header"));
  assignment.student_files.push_back(assignment.header);
  if (functions.empty()) {
    assignment.adapter = listed_sources(code, "adapter", assignment.folder).front();
    assignment.plugin_sources = listed_sources(code, "plugin", assignment.folder);
  } else if (code.has("adapter") || code.has("plugin")) {
    code.reject("<function> takes the place of the adapter and the plug-in",
                "remove either it or those two attributes");
  } else {
    generate_code(functions, assignment);
  }
}

}  // namespace gpulab::course
