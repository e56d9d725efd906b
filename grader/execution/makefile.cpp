#include "execution/makefile.hpp"

#include <fmt/format.h>

#include "course/build_files.hpp"
#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "support/display.hpp"

namespace gpulab::execution {
namespace {

// If there are both a "Makefile" and a "Makefile.txt", this picks the first.
std::optional<std::string> top_makefile(const FileSet& sources) {
  std::optional<std::string> best;
  for (const auto& [name, content] : sources) {
    if (contains(name, "/") || !submission::is_makefile(name)) continue;
    if (!best || name.size() < best->size()) best = name;
  }
  return best;
}

void add_stand_ins(FileSet& files, const std::string& names, const std::string& compiler) {
  for (const std::string& name : split(names)) {
    files[fmt::format("{}bin/{}", gpulab_folder, name)] = fmt::format(
        "#!/bin/sh\nexec sh \"$GPULAB_OWN/driver/stand_in.sh\" {} \"$@\"\n", shell_quote(compiler));
  }
}

}  // namespace

Compilation project_compilation(const Toolchain& toolchain, BuildType build_type,
                                const FileSet& sources, const std::string& build_file,
                                const std::string& name, const std::string& more_flags,
                                const std::string& link_flags) {
  const course::Backend& backend = toolchain.backend();
  Compilation compilation{.arguments = {".gpulab/driver/make.sh", name, build_file},
                          .files = sdk_files(toolchain.host().installation),
                          .products = {program_file},
                          .is_script = true};
  compilation.files.insert(sources.begin(), sources.end());
  const std::string compiler = toolchain.compiler().program();
  const course::MakeRules& rules = backend.make;
  const course::Dialect dialect = backend.dialect.value_or(course::Dialect{});
  add_stand_ins(compilation.files,
                fmt::format("g++ c++ clang++ {} {}", backend.compiler.name, dialect.compiler),
                compiler);
  add_stand_ins(compilation.files, "gcc cc clang",
                rules.c_compiler.empty() ? compiler : rules.c_compiler);

  // The Makefile chooses the language standard.
  std::vector<std::string> flags = toolchain.compile_flags(build_type, sources);
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-std="); });
  append(flags, rules.flags + " " + more_flags);
  compilation.files[fmt::format("{}make.settings", gpulab_folder)] = fmt::format(
      "flags={}\nlink={}\ndropped={}\ndropped_with_value={}\n"
      "dialect_extension={}\ndialect_header={}\ndialect_as={}\n",
      shell_quote(fmt::format("{}", fmt::join(flags, " "))), shell_quote(link_flags),
      shell_quote(rules.dropped), shell_quote(rules.dropped_with_value),
      shell_quote(dialect.extension), shell_quote(dialect.header),
      shell_quote(dialect.as_extension));
  return compilation;
}

Compilation whole_compilation(const Toolchain& toolchain, BuildType build_type,
                              const FileSet& sources, const std::string& name,
                              const std::string& more_flags, const std::string& link_flags) {
  const course::Backend& backend = toolchain.backend();
  const auto makefile = top_makefile(sources);
  if (!makefile) {
    Compilation plain =
        compilation_of(toolchain, build_type, sources,
                       submission::translation_units(sources, backend.source_extensions));
    // g++ would compile C as C++, in which `int* p = malloc(n)` is an error. nvcc tells the two
    // apart.
    if (course::is_all_c(sources, backend) && !backend.make.c_compiler.empty()) {
      std::erase_if(plain.arguments,
                    [](const std::string& flag) { return flag.starts_with("-std="); });
      plain.arguments.insert(plain.arguments.begin(), {"-x", "c"});
      append(plain.arguments, "-x none");
    }
    append(plain.arguments, more_flags + " " + link_flags);
    return plain;
  }

  return project_compilation(toolchain, build_type, sources, *makefile, name, more_flags,
                             link_flags);
}

}  // namespace gpulab::execution
