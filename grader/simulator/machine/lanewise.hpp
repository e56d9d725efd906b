// Makes a handler from a function of one lane's values: lanewise([](float a, float b) { … }).
#pragma once

#include <utility>

#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {

struct Operation {
  Handler handler = nullptr;
  bool wide = false;  // Whether its result has 64 bits.
};

namespace detail {

enum class IssueCost : bool { cheap, costly };

template <typename Lambda, IssueCost Cost, typename Result, typename... Sources, std::size_t... I>
void apply(const Instruction& instruction, Context& context, std::index_sequence<I...> /*places*/) {
  const std::array<const Register*, sizeof...(I)> sources{
      &context.source(instruction.sources[I])...};
  if (((sources[I]->undefined | ...) & context.active) != 0) [[unlikely]] {
    run_with_undefined(instruction, context);
    return;
  }
  const auto compute = [&](unsigned lane) {
    return to_word<Result>(
        Lambda{}(from_word<Sources>(sources[I]->template row<Word<Sources>>()[lane])...));
  };
  if constexpr (Cost == IssueCost::cheap) {
    Row<Word<Result>> results;
    for (unsigned lane = 0; lane < warp_size; ++lane) results[lane] = compute(lane);
    context.result(instruction.results[0]).assign(results, context.writable());
  } else {
    for (const unsigned lane : Lanes{context.active}) {
      context.set(instruction.results[0], lane, compute(lane));
    }
  }
}

template <typename Lambda, IssueCost Cost, typename Result, typename... Sources>
Operation handler_of(Result (Lambda::* /*call*/)(Sources...) const) {
  const Handler handler = [](const Instruction& instruction, Context& context) {
    apply<Lambda, Cost, Result, Sources...>(instruction, context,
                                            std::index_sequence_for<Sources...>{});
  };
  return {handler, sizeof(Result) == 8};
}

}  // namespace detail

// Computes every lane, active or not, in a loop that the compiler vectorises.
template <typename Lambda>
Operation lanewise(Lambda /*lambda*/) {
  return detail::handler_of<Lambda, detail::IssueCost::cheap>(&Lambda::operator());
}

// Computes only the active lanes, for an operation that does not vectorise.
template <typename Lambda>
Operation lane_by_lane(Lambda /*lambda*/) {
  return detail::handler_of<Lambda, detail::IssueCost::costly>(&Lambda::operator());
}

}  // namespace gpulab::machine
