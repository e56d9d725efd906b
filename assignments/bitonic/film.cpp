// Has the submission stop after every step in turn, for picture.html.
#include <algorithm>

#include "bitonic.hpp"
#include "checker.hpp"

namespace bitonic {

using gpulab::plugin::Array;
using gpulab::plugin::Arrays;

namespace {

// The keys before the first step and after each, until there are `size` in all.
Keys right_states(Keys keys, Form form, std::size_t size) {
  Keys states = keys;
  for (int number = 1; states.size() < size; ++number) {
    run_step(keys, step_number(number), form);
    states.insert(states.end(), keys.begin(), keys.end());
  }
  return states;
}

}  // namespace

Arrays SortProblem::picture(const Arrays& /*outputs*/, const gpulab::plugin::Rerun& rerun) {
  const Keys input(keys().begin(), keys().end());
  if (input.size() < 2 || input.size() > 128 || input.size() != lab::padded_size(input.size())) {
    return {{"unfit", Array::scalar(1)}};
  }
  Keys states;
  for (int steps = 0; steps <= lab::steps_to_run(input.size(), steps_); ++steps) {
    const auto outputs = rerun(SortProblem(input, steps));
    if (!outputs) break;
    std::ranges::copy(outputs->at("output").as<std::int32_t>(), std::back_inserter(states));
  }
  if (states.empty()) states = input;

  // The form is the one that the submission follows for longer.
  const Keys alternating = right_states(input, Form::alternating, states.size());
  const Keys flip = right_states(input, Form::flip, states.size());
  const bool flips =
      std::ranges::mismatch(states, flip).in1 > std::ranges::mismatch(states, alternating).in1;
  return {{"input", inputs.at("input")},
          {"states", Array::of(states)},
          {"expected", Array::of(flips ? flip : alternating)},
          {"flips", Array::scalar<std::uint32_t>(flips ? 1 : 0)}};
}

}  // namespace bitonic
