#include "checker.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "bitonic.hpp"
#include "plugin/compare.hpp"

namespace bitonic {
namespace {

using gpulab::plugin::Array;
using gpulab::plugin::Arrays;
using gpulab::plugin::Diagnosis;
using gpulab::plugin::Rerun;
using std::to_string;

// Nothing if the submission gave no answer.
std::optional<bool> is_right(SortProblem&& problem, const Rerun& rerun) {
  const auto outputs = rerun(problem);
  return outputs ? std::optional(!problem.check(*outputs)) : std::nullopt;
}

// The same for any order of the same keys. Without the salt, nobody can aim other keys at it.
std::uint64_t fingerprint(std::span<const std::int32_t> keys, std::uint64_t salt) {
  std::uint64_t sum = 0;
  for (const std::int32_t key : keys) sum += scramble(salt + static_cast<std::uint32_t>(key));
  return sum;
}

std::string advice_for(Step step) {
  if (step.k == 2) {
    return "Work the first step through by hand for 8 keys: who is whose partner, which way does "
           "each pair point, and is the comparison right for any two int32 values?";
  }
  if (step.k < 64) {
    return "Every step before it is right. Check the partner's index and the direction for this k "
           "and j.";
  }
  return "Every step before it is right, so ask what is new here. If k or j has just reached your "
         "block or tile size, check that the "
         "direction comes from the index in the whole array, and that something waits for all "
         "threads between steps.";
}

}  // namespace

SortProblem::SortProblem(const Keys& keys, int steps) : steps_(steps) {
  std::random_device entropy;
  salt_ = (std::uint64_t{entropy()} << 32U) | entropy();
  input_fingerprint_ = fingerprint(keys, salt_);
  inputs = {{"steps", Array::scalar(steps)}};
  inputs["input"] = Array::of(keys);
  output_bytes["output"] = keys.size() * sizeof(std::int32_t);
  work = {static_cast<double>(keys.size()), "keys"};
  // In each step of the network, each key takes one minimum or maximum.
  const double phases = std::ceil(std::log2(std::max(work.count, 1.0)));
  work.least.integer_instructions = work.count * phases * (phases + 1) / 2;
}

const std::vector<Keys>& SortProblem::right_answers() {
  if (!right_answers_.empty()) return right_answers_;
  const int count = lab::steps_to_run(keys().size(), steps_);
  if (count == lab::steps_to_run(keys().size(), -1)) {
    right_answers_.push_back(sorted(keys()));
    return right_answers_;
  }
  for (const Form form : {Form::alternating, Form::flip}) {
    Keys& answer = right_answers_.emplace_back(keys().begin(), keys().end());
    for (int number = 1; number <= count; ++number) run_step(answer, step_number(number), form);
  }
  return right_answers_;
}

// Every timed call is checked, so a right answer is recognised without sorting anything.
bool SortProblem::is_input_sorted(std::span<const std::int32_t> actual) const {
  return std::ranges::is_sorted(actual) && fingerprint(actual, salt_) == input_fingerprint_;
}

std::optional<std::string> SortProblem::check(const Arrays& outputs) {
  const auto actual = outputs.at("output").as<std::int32_t>();
  if (steps_ < 0 && is_input_sorted(actual)) return std::nullopt;

  const Keys* closest = nullptr;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (const Keys& expected : right_answers()) {
    if (std::ranges::equal(actual, expected)) return std::nullopt;
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) wrong += actual[i] != expected[i] ? 1 : 0;
    if (wrong < fewest) closest = &expected;
    fewest = std::min(fewest, wrong);
  }

  const auto [got, wanted] = std::ranges::mismatch(actual, *closest);
  const bool unwritten = static_cast<std::uint32_t>(*got) == gpulab::protocol::poison_word;
  std::string text = "output[" + to_string(got - actual.begin()) + "] " +
                     (unwritten ? "was never written" : "is " + to_string(*got)) +
                     ", but should be " + to_string(*wanted);
  if (right_answers_.size() > 1) {
    text += closest == right_answers_.data() ? " in the alternating form" : " in the flip form";
  }
  return text + " (" + to_string(fewest) + " of " + to_string(actual.size()) + " keys differ).";
}

Diagnosis SortProblem::diagnose(const Arrays& outputs, const Rerun& rerun) {
  const auto actual = outputs.at("output").as<std::int32_t>();
  if (std::ranges::all_of(actual, [](std::int32_t key) {
        return static_cast<std::uint32_t>(key) == gpulab::protocol::poison_word;
      })) {
    return {"nothing written", "No key was written at all.",
            "Write the result to `output`: it is not the same array as `input`."};
  }
  if (keys().size() != lab::padded_size(keys().size())) return diagnose_padding(rerun);
  if (steps_ >= 0 && std::ranges::equal(actual, sorted(keys()))) {
    return {"ignores steps",
            "The output is fully sorted, though the call asks for only " + to_string(steps_) +
                " steps.",
            "Count the steps as you run them, one for each (k, j), and stop at `steps`, even "
            "inside a phase."};
  }
  return find_wrong_step(rerun);
}

// Steps are not defined at this size, so try the same keys with the padding already done.
Diagnosis SortProblem::diagnose_padding(const Rerun& rerun) const {
  Keys padded(keys().begin(), keys().end());
  padded.resize(lab::padded_size(padded.size()), std::numeric_limits<std::int32_t>::max());
  const auto right_when_padded = is_right(SortProblem(padded, -1), rerun);
  if (!right_when_padded) return {};
  if (*right_when_padded) {
    return {"padding",
            "The same keys, padded to " + to_string(padded.size()) +
                " for you, sort correctly, so the network is right and the padding is not.",
            "Pad to the next power of two with INT32_MAX, and copy only the first n keys back."};
  }
  Diagnosis diagnosis = SortProblem(padded, -1).find_wrong_step(rerun);
  diagnosis.message = "It is wrong when padded to " + to_string(padded.size()) + " for you, too. " +
                      diagnosis.message;
  return diagnosis;
}

Diagnosis SortProblem::find_wrong_step(const Rerun& rerun) const {
  const Keys input(keys().begin(), keys().end());
  // Later steps can hide an error, so only trying every step is sure to find the first.
  // Bisection is for sizes at which that would be slow.
  const bool try_each = input.size() <= 16384;
  const int count = lab::steps_to_run(input.size(), steps_);
  int right = -1;
  int wrong = count + 1;
  while (wrong - right > 1) {
    const int steps = try_each || right < 0 ? right + 1 : (right + wrong) / 2;
    const auto verdict = is_right(SortProblem(input, steps), rerun);
    if (!verdict) return {};
    (*verdict ? right : wrong) = steps;
  }

  if (wrong > count) {
    return {"right when counted",
            "With steps = " + to_string(count) + ", the same work, the answer is right.",
            "Check what you do when `steps` is negative or larger than the network. If that is "
            "right, look for a race."};
  }
  if (wrong == 0) {
    return {"step 0",
            "Even with steps = 0 the output is not the input, so no single step can be blamed.",
            "Make steps = 0 work first: it only copies the keys there and back. Sizes are in "
            "bytes, and no step may run."};
  }
  const Step step = step_number(wrong);
  const std::string name = "k = " + to_string(step.k) + ", j = " + to_string(step.j);
  return {name, "The first wrong step is number " + to_string(wrong) + ": " + name + ".",
          advice_for(step)};
}

std::optional<gpulab::plugin::CaseText> SortProblem::as_text(
    const gpulab::plugin::Arrays* outputs) {
  using gpulab::plugin::table_text;
  gpulab::plugin::CaseText text{{{"input.txt", table_text(keys(), 1)}},
                                "{dir}/input.txt",
                                table_text(right_answers().front(), 1),
                                ""};
  if (steps_ >= 0) text.arguments += " - " + to_string(steps_);
  if (right_answers().size() > 1)
    text.files["expected-in-flip-form.txt"] = table_text(right_answers().back(), 1);
  if (outputs != nullptr) text.actual = table_text(outputs->at("output").as<std::int32_t>(), 1);
  return text;
}

}  // namespace bitonic
