// Shuffles, votes and the other instructions that a warp's lanes execute together. The machine
// waits for all the lanes, and then these handlers read each lane's input.
#include <algorithm>

#include "simulator/machine/machine.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

enum class Shuffle : U8 { up, down, butterfly, index };

// The lane to read from, or nothing if that lies outside the lane's segment.
std::optional<unsigned> partner_of(Shuffle mode, unsigned lane, U32 distance, U32 control) {
  const auto own = static_cast<int>(lane);
  const auto step = static_cast<int>(distance & 31U);
  const auto segment = static_cast<int>((control >> 8U) & 31U);
  const int limit = (own & segment) | (static_cast<int>(control & 31U) & ~segment);
  const int partner = mode == Shuffle::up          ? own - step
                      : mode == Shuffle::down      ? own + step
                      : mode == Shuffle::butterfly ? own ^ step
                                                   : (own & segment) | (step & ~segment);
  const bool inside = mode == Shuffle::up ? partner >= limit : partner <= limit;
  return inside ? std::optional(static_cast<unsigned>(partner)) : std::nullopt;
}

// The lanes that have ended, or have nothing left to do but end.
Mask exited_lanes(const Context& context) {
  const U64 threads = context.launch.block.count() - context.thread(0);
  Mask exited = ~context.warp.live &
                (threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1);
  for (const LaneGroup& group : context.warp.lane_groups) {
    const BasicBlock& here = group.here();
    if (group.frame->caller == nullptr && here.steps.empty() && here.exit == Exit::leave)
      exited |= group.lanes;
  }
  return exited;
}

// A lane that takes no part gives an unspecified value; here that is 0.
void shuffle_lanes(const Instruction& instruction, Context& context) {
  const CollectiveInputs& collective_inputs = context.warp.collective_inputs;
  const Register& distances =
      used(context, instruction, instruction.sources[2], DefectKind::undefined_address);
  const Register& controls = context.source(instruction.sources[3]);
  const Mask exited =
      collective_inputs.present != all_lanes && context.place_of(instruction).is_own()
          ? exited_lanes(context)
          : 0;
  for (const unsigned lane : Lanes{context.active}) {
    const auto partner = partner_of(static_cast<Shuffle>(instruction.immediate), lane,
                                    distances.narrow[lane], controls.narrow[lane]);
    const unsigned from = partner.value_or(lane);
    context.set(instruction.results[0], lane,
                has_lane(collective_inputs.present, from) ? collective_inputs.values[from] : 0);
    context.set(instruction.results[1], lane, to_word(partner.has_value()));
    if (has_lane(collective_inputs.undefined & collective_inputs.present, from)) {
      mark_undefined(*context.frame, instruction.results[0], lane,
                     collective_inputs.undefined_bits[from], collective_inputs.origin);
    } else if (has_lane(exited, from)) {
      mark_undefined(*context.frame, instruction.results[0], lane, ~U64{0}, origin_exited_lane);
      context.machine.notify(&Observer::on_shuffle_from_exited, context, instruction, lane);
    }
  }
}

Mask voters_of(const CollectiveInputs& collective_inputs, unsigned lane) {
  return collective_inputs.members[lane] & collective_inputs.present;
}

enum class Vote : U8 { all, any, uniform, ballot };

void count_votes(const Instruction& instruction, Context& context) {
  const CollectiveInputs& collective_inputs = context.warp.collective_inputs;
  const Mask ayes = lanes_where([&](unsigned lane) { return collective_inputs.values[lane] != 0; });
  const auto mode = static_cast<Vote>(instruction.immediate);
  for (const unsigned lane : Lanes{context.active}) {
    const Mask voters = voters_of(collective_inputs, lane);
    const bool all = (ayes & voters) == voters;
    const bool any = (ayes & voters) != 0;
    context.set(instruction.results[0], lane,
                mode == Vote::ballot ? ayes & voters
                                     : to_word(mode == Vote::all   ? all
                                               : mode == Vote::any ? any
                                                                   : all || !any));
  }
}

void match_lanes(const Instruction& instruction, Context& context) {
  const CollectiveInputs& collective_inputs = context.warp.collective_inputs;
  for (const unsigned lane : Lanes{context.active}) {
    const Mask voters = voters_of(collective_inputs, lane);
    const Mask alike = voters & lanes_where([&](unsigned other) {
                         return collective_inputs.values[other] == collective_inputs.values[lane];
                       });
    const bool needs_all = instruction.immediate != 0;
    context.set(instruction.results[0], lane, needs_all && alike != voters ? 0 : alike);
    context.set(instruction.results[1], lane, to_word(alike == voters));
  }
}

void reduce_lanes(const Instruction& instruction, Context& context) {
  const CollectiveInputs& collective_inputs = context.warp.collective_inputs;
  for (const unsigned lane : Lanes{context.active}) {
    U64 total = collective_inputs.values[lane];
    for (const unsigned other : Lanes{voters_of(collective_inputs, lane) & ~lane_bit(lane)}) {
      total = instruction.update(total, collective_inputs.values[other], 0);
    }
    context.set(instruction.results[0], lane, total);
  }
}

// The last operand of every collective is its mask of members. The first is "d" or "d|p".
void end_with(Builder& code, Opcode& opcode, Instruction collective) {
  opcode.require_one_of({"sync"});
  opcode.require_all_modifiers_taken();
  const std::vector<ptx::Operand>& both = code.operand(0).parts;
  collective.sources[0] = code.source(code.operand_count() - 1, u32);
  collective.results[0] = code.target(both.empty() ? code.operand(0) : both.front());
  collective.results[1] = both.empty() ? code.temporary(false) : code.target(both.back());
  fill_in(code.end_basic_block(Exit::collective).last, collective);
}

void shuffle(Builder& code, Opcode& opcode) {
  end_with(code, opcode,
           {.handler = shuffle_lanes,
            .sources = {Operand{}, code.source(1, u32), code.source(2, u32), code.source(3, u32)},
            .carries = true,
            .immediate = opcode.require_one_of({"up", "down", "bfly", "idx"}),
            .collective = Collective::shuffle});
}

void vote(Builder& code, Opcode& opcode) {
  end_with(code, opcode,
           {.handler = count_votes,
            .sources = {Operand{}, code.source(1, predicate)},
            .immediate = opcode.require_one_of({"all", "any", "uni", "ballot"})});
}

void match(Builder& code, Opcode& opcode) {
  end_with(code, opcode,
           {.handler = match_lanes,
            .sources = {Operand{}, code.source(1, opcode.type())},
            .immediate = opcode.require_one_of({"any", "all"})});
}

void reduce(Builder& code, Opcode& opcode) {
  if (opcode.type().is_real()) opcode.reject();
  end_with(code, opcode,
           {.handler = reduce_lanes,
            .sources = {Operand{}, code.source(1, u32)},
            .update = take_update(opcode, Window::generic)});
}

void active_mask(Builder& code, Opcode& /*opcode*/) {
  const Handler handler = [](const Instruction& instruction, Context& context) {
    context.result(instruction.results[0]).fill(context.active, context.active);
  };
  code.assign(code.compute({handler}, {}));
}

}  // namespace

Rules warp_rules() {
  return {{"shfl", shuffle},
          {"vote", vote},
          {"match", match},
          {"redux", reduce},
          {"activemask", active_mask}};
}

}  // namespace gpulab::translate
