// Whether a lab's cases tell right from wrong: none may pass without the work, and no right answer
// may come close to failing.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "authoring/verify.hpp"
#include "report/words.hpp"
#include "stages/failure.hpp"
#include "support/display.hpp"

namespace gpulab::authoring {
namespace {

using plugin::Arrays;
using plugin::Problem;
using plugin::Seed;

// A way to answer without doing the work.
struct Shortcut {
  std::string name;
  std::function<Arrays(const Problem&)> answer;
};

// Each output is the pattern, over and over.
Arrays filled_with(const Problem& problem, std::span<const std::byte> pattern) {
  Arrays outputs;
  for (const auto& [name, size_bytes] : problem.output_bytes) {
    std::vector<std::byte> bytes(size_bytes);
    for (std::size_t at = 0; at < size_bytes && !pattern.empty(); at += pattern.size()) {
      std::memcpy(&bytes[at], pattern.data(), std::min(pattern.size(), size_bytes - at));
    }
    outputs[name] = plugin::Array(bytes);
  }
  return outputs;
}

// An array does not know its type, so it is read as words of each size in turn.
Shortcut typical_values(const Arrays& right, std::size_t word_bytes) {
  Arrays medians;
  for (const auto& [name, array] : right) {
    std::vector<std::uint64_t> words(array.bytes().size() / word_bytes);
    if (words.empty()) continue;
    for (std::size_t i = 0; i < words.size(); ++i) {
      std::memcpy(&words[i], &array.bytes()[i * word_bytes], word_bytes);
    }
    const auto middle = words.begin() + (std::ssize(words) / 2);
    std::ranges::nth_element(words, middle);
    medians[name] = plugin::Array(std::as_bytes(std::span(middle, 1)).first(word_bytes));
  }
  return {"a constant", [medians](const Problem& problem) {
            Arrays outputs = filled_with(problem, {});
            for (const auto& [name, median] : medians) {
              outputs[name] = filled_with(problem, median.bytes())[name];
            }
            return outputs;
          }};
}

bool has_same_inputs(const Problem& one, const Problem& other) {
  return std::ranges::equal(one.inputs, other.inputs, [](const auto& a, const auto& b) {
    return std::ranges::equal(a.second.bytes(), b.second.bytes());
  });
}

// `right` is an answer to the public problem, if one could be had.
std::vector<Shortcut> shortcuts_for(const Problem& known, const std::optional<Arrays>& right) {
  std::vector<Shortcut> shortcuts{
      {"zeros", [](const Problem& problem) { return filled_with(problem, {}); }}};
  for (const auto& input : known.inputs) {
    shortcuts.push_back(
        {"a copy of `" + input.first + "`", [name = input.first](const Problem& problem) {
           return filled_with(problem, problem.inputs.at(name).bytes());
         }});
  }
  if (!right) return shortcuts;
  for (const std::size_t word_bytes : {1U, 2U, 4U, 8U}) {
    shortcuts.push_back(typical_values(*right, word_bytes));
  }
  // Where the input never changes, the answer does not either, and that is no fault of the check.
  shortcuts.push_back({"the answer to another input", [&known, right](const Problem& problem) {
                         return problem.output_bytes == known.output_bytes &&
                                        !has_same_inputs(problem, known)
                                    ? *right
                                    : filled_with(problem, {});
                       }});
  return shortcuts;
}

// A whole program's outputs have no fixed size.
std::vector<Shortcut> shortcuts_for_program(const Problem& known,
                                            const std::optional<Arrays>& right) {
  const auto everywhere = [](const Problem& problem, const plugin::Array& content) {
    Arrays outputs;
    for (const auto& [name, most] : problem.output_bytes) outputs[name] = content;
    return outputs;
  };
  std::vector<Shortcut> shortcuts{
      {"no output", [=](const Problem& problem) { return everywhere(problem, {}); }}};
  for (const auto& input : known.inputs) {
    shortcuts.push_back(
        {"a copy of `" + input.first + "`", [=, name = input.first](const Problem& problem) {
           return everywhere(problem, problem.inputs.at(name));
         }});
  }
  if (!right) return shortcuts;
  shortcuts.push_back({"the answer to another input", [=, &known](const Problem& problem) {
                         return has_same_inputs(problem, known) ? everywhere(problem, {}) : *right;
                       }});
  return shortcuts;
}

// One lucky pass on a tiny case is no weakness, so a shortcut must pass on each of a few seeds.
std::optional<std::string> shortcut_through(const execution::LabBuilder& builder,
                                            const course::Case& test_case,
                                            std::vector<Shortcut> shortcuts) {
  for (const Seed seed : {Seed{2}, Seed{3}, Seed{4}}) {
    const auto problem = builder.problems().make(test_case, seed);
    std::erase_if(shortcuts, [&](const Shortcut& shortcut) {
      return problem->check(shortcut.answer(*problem)).has_value();
    });
    if (shortcuts.empty()) return std::nullopt;
  }
  return shortcuts.front().name;
}

}  // namespace

VerifyCheck check_shortcuts(const execution::LabBuilder& builder) {
  builder.host().progress("Looking for shortcuts");
  const execution::Program program = builder.reference(name_of(course::Role::handout));
  const std::vector<course::Case> runnable = cases_to_repeat(builder);
  execution::Runner runner(builder, program);
  VerifyCheck check{.subject = "shortcuts"};
  std::size_t tried = 0;
  for (const course::Case& test_case : builder.assignment().cases) {
    // A large case for another device may need more memory than this machine has.
    const bool is_for_another =
        test_case.size == course::SizeClass::large &&
        test_case.only_on.value_or(builder.device().kind) != builder.device().kind;
    if (test_case.trivial || is_for_another) continue;
    ++tried;
    const auto known = builder.problems().make(test_case, execution::public_seed);
    std::optional<Arrays> right;
    if (std::ranges::count(runnable, test_case.shape, &course::Case::shape) > 0) {
      execution::CaseRun ran = runner.run(*known, test_case);
      if (ran.passed()) right = std::move(ran.outputs.arrays);
    }
    if (const auto shortcut =
            shortcut_through(builder, test_case,
                             (builder.assignment().program ? shortcuts_for_program : shortcuts_for)(
                                 *known, right))) {
      check.complaints.push_back(
          fmt::format("{}: {} would pass {}", test_case.origin, *shortcut, test_case.shape.text()));
    }
  }
  check.summary = fmt::format("{} of {} can be passed without the work", check.complaints.size(),
                              counted(tried, "case"));
  if (!check.complaints.empty()) {
    check.complaints.emplace_back(
        R"(Tighten the tolerance, change the inputs, or mark such a case trivial="true".)");
  }
  return check;
}

VerifyCheck check_margin(const execution::LabBuilder& builder) {
  constexpr double share = 0.5;
  builder.host().progress("Trying half the tolerance");
  std::vector<std::string> names;
  for (const course::Reference& reference : builder.reference_set().references) {
    if (reference.role != course::Role::baseline) names.push_back(reference.name);
  }
  const std::vector<execution::Program> programs = builder.references(names);
  const execution::Turn turn = builder.host().wait_for_turn(sandbox::Use::shared);
  VerifyCheck check{.subject = builder.backend().name + " margin"};
  std::map<std::string, execution::Runner> still_within;
  for (std::size_t i = 0; i < names.size(); ++i)
    still_within.try_emplace(names[i], turn, builder, programs[i]);
  for (const course::Case& test_case : cases_to_repeat(builder)) {
    const auto strict = builder.problems().make(test_case, execution::public_seed, share);
    for (const std::string& name : names) {
      if (!still_within.contains(name)) continue;
      const execution::CaseRun attempt = still_within.at(name).attempt(*strict, test_case);
      if (attempt.passed()) continue;
      check.complaints.push_back(fmt::format(
          "{} {} {}: {}", name, attempt.mismatch ? "needs over half the tolerance on" : "fails",
          test_case.shape.text(),
          report::words(stages::what_happened(attempt, builder.assignment().limits))));
      still_within.erase(name);
    }
  }
  check.summary =
      fmt::format("{} of {} within half the tolerance", names.size() - check.complaints.size(),
                  counted(names.size(), "reference"));
  if (!check.complaints.empty()) {
    check.complaints.emplace_back(
        "A right solution that rounds differently could fail. Loosen the tolerance.");
  }
  return check;
}

}  // namespace gpulab::authoring
