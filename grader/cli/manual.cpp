#include "cli/manual.hpp"

#include <fmt/format.h>

#include "cli/options.hpp"
#include "support/text.hpp"

namespace gpulab::cli {
namespace {

constexpr const char* man_page_form = R"(.TH GPULAB 1 "" "gpulab {version}"
.SH NAME
gpulab \- a lab kit and grader for GPU courses
.SH SYNOPSIS
.B gpulab
.I COMMAND
.RI [ ARGUMENT ...]
.RI [ OPTION ...]
.SH DESCRIPTION
Students solve a lab in CUDA, OpenCL or OpenMP and check it themselves.
Instructors grade a class with one command.
CUDA needs no GPU, since gpulab has a simulator.
.SH COMMANDS
{commands}.SH OPTIONS
{options}.SH EXIT STATUS
.TP
0
Done. For check, run and verify: nothing is wrong.
.TP
1
One of those three found something.
.TP
2
Bad usage, or a mistake in the course's files.
.TP
3
The grader or the machine failed.
.SH SEE ALSO
The guides for students, instructors and staff are installed in
.IR share/doc/gpulab .
)";

// The labs and back ends are those of the course on the command line. Where nothing fits, bash
// offers files.
constexpr const char* completion_form = R"sh(_gpulab() {{
  local word=$2 before=$3 offered= options= takes_lab= course=() i
  for ((i = 2; i + 1 < COMP_CWORD; ++i)); do
    if [[ ${{COMP_WORDS[i]}} == --course ]]; then course=(--course "${{COMP_WORDS[i + 1]}}"); fi
  done
  case ${{COMP_WORDS[1]}} in
{commands}  esac
  if ((COMP_CWORD == 1)); then
    offered='{names} --help --version'
  elif [[ $word == -* ]]; then
    offered="$options --help"
  elif [[ $before == --assignment || $before == --from || ($takes_lab && $COMP_CWORD == 2) ]]; then
    offered=$(gpulab list "${{course[@]}}" 2>/dev/null | grep -o '^[a-z0-9_-]*')
  elif [[ $before == --backend ]]; then
    offered=$(gpulab list "${{course[@]}}" 2>/dev/null | sed 's/.*  //; s/,//g' | tr ' ' '\n' | sort -u)
  else
    case $before in
{choices}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}}
complete -o default -F _gpulab gpulab
)sh";

std::string as_roff(std::string_view text) {
  return replace_all(replace_all(std::string(text), "-", "\\-"), "`", "\"");
}

std::string flags_of(const Command& command) {
  return "--" + replace_all(std::string(command.options), " ", " --");
}

}  // namespace

std::string man_page(std::span<const Command> commands) {
  std::string listed;
  for (const Command& command : commands) {
    if (command.summary.empty()) continue;
    listed +=
        fmt::format(".TP\n\\fB{}\\fR {}\n{}.\n.br\n{}\n", command.name, as_roff(command.arguments),
                    as_roff(command.summary), as_roff(flags_of(command)));
  }
  std::string options;
  for (const Option& option : known_options()) {
    options += fmt::format(".TP\n\\fB\\-\\-{}\\fR {}\n{}.\n", option.name,
                           option.value != nullptr ? option.value : "", as_roff(option.help));
  }
  return fmt::format(man_page_form, fmt::arg("version", GPULAB_VERSION),
                     fmt::arg("commands", listed), fmt::arg("options", options));
}

std::string bash_completion(std::span<const Command> commands) {
  std::string listed;
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.summary.empty()) continue;
    names.push_back(command.name);
    const bool takes_lab = contains(command.arguments, "ID") && command.name != "new";
    listed += fmt::format("    {}) options='{}' takes_lab={} ;;\n", command.name, flags_of(command),
                          takes_lab ? "yes" : "");
  }
  std::string choices;
  for (const Option& option : known_options()) {
    if (!option.choices.empty())
      choices += fmt::format("      --{}) offered='{}' ;;\n", option.name, option.choices);
  }
  return fmt::format(completion_form, fmt::arg("commands", listed),
                     fmt::arg("names", fmt::join(names, " ")), fmt::arg("choices", choices));
}

}  // namespace gpulab::cli
