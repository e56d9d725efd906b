#include "simulator/machine/undefined.hpp"

#include "simulator/machine/machine.hpp"

namespace gpulab::machine {
namespace {

enum class Fill : U8 { as_it_is, clear, set };

// Runs the instruction on copies of its sources that claim to be defined.
class UndefinedBitsProbe {
 public:
  UndefinedBitsProbe(const Instruction& instruction, Context& context)
      : real_(&instruction), copy_(instruction), context_(&context) {
    for (std::size_t i = 0; i < values_.size() && instruction.sources[i].exists(); ++i) {
      const Operand& operand = instruction.sources[i];
      const Register& source = context.source(operand);
      const Mask lanes = source.undefined & context.active;
      if (!operand.is_register()) continue;
      values_[i] = source;
      values_[i].undefined = 0;
      copy_.sources[i] = {&values_[i], no_slot, operand.wide};
      if (lanes != 0 && undefined_lanes_ == 0) origin_ = source.origin;
      undefined_lanes_ |= lanes;
      lanes_[i] = lanes;
      for (const unsigned lane : Lanes{lanes}) {
        bits_[i][lane] = undefined_bits(*context.frame, operand, lane);
        originals_[i][lane] = context.value(operand, lane);
      }
    }
  }

  [[nodiscard]] Mask undefined_lanes() const { return undefined_lanes_; }
  [[nodiscard]] Origin origin() const { return origin_; }

  Row<U64> run(Fill fill) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      for (const unsigned lane : Lanes{lanes_[i]}) fill_lane(i, lane, fill);
    }
    real_->handler(copy_, *context_);
    Row<U64> result{};
    for (const unsigned lane : Lanes{undefined_lanes_}) {
      result[lane] = context_->value(copy_.results[0], lane);
    }
    return result;
  }

 private:
  void fill_lane(std::size_t i, unsigned lane, Fill fill) {
    U64 value = originals_[i][lane];
    if (fill == Fill::clear) value &= ~bits_[i][lane];
    if (fill == Fill::set) value |= bits_[i][lane];
    if (copy_.sources[i].wide) {
      values_[i].wide[lane] = value;
    } else {
      values_[i].narrow[lane] = static_cast<U32>(value);
    }
  }

  const Instruction* real_;
  Instruction copy_;
  Context* context_;
  std::array<Register, 5> values_;
  std::array<Row<U64>, 5> originals_{};
  std::array<Row<U64>, 5> bits_{};
  std::array<Mask, 5> lanes_{};
  Mask undefined_lanes_ = 0;
  Origin origin_ = 0;
};

}  // namespace

void run_with_undefined(const Instruction& instruction, Context& context) {
  UndefinedBitsProbe probe(instruction, context);
  Row<U64> clear{};
  Row<U64> set{};
  if (instruction.carries) {
    clear = probe.run(Fill::clear);
    set = probe.run(Fill::set);
  } else if (probe.origin() != origin_exited_lane && context.place_of(instruction).is_own()) {
    report_undefined(context, instruction, DefectKind::undefined_arithmetic,
                     probe.undefined_lanes(), probe.origin());
  } else {
    set.fill(~U64{0});
  }
  probe.run(Fill::as_it_is);
  for (const unsigned lane : Lanes{probe.undefined_lanes()}) {
    mark_undefined(*context.frame, instruction.results[0], lane, clear[lane] ^ set[lane],
                   probe.origin());
  }
}

U64 undefined_bits(const Frame& frame, const Operand& operand, unsigned lane) {
  return operand.is_register() && has_lane(frame.registers[operand.slot].undefined, lane)
             ? frame.undefined_bits[operand.slot][lane]
             : 0;
}

void mark_undefined(Frame& frame, const Operand& operand, unsigned lane, U64 bits, Origin origin) {
  if (bits == 0) return;
  if (frame.undefined_bits.size() < frame.registers.size()) {
    frame.undefined_bits.resize(frame.registers.size());
  }
  frame.undefined_bits[operand.slot][lane] = bits;
  frame.registers[operand.slot].undefined |= lane_bit(lane);
  frame.registers[operand.slot].origin = origin;
}

void report_undefined(const Context& context, const Instruction& instruction, DefectKind use,
                      Mask lanes, Origin origin) {
  context.machine.notify(&Observer::on_undefined_use, context, instruction, use, first_lane(lanes),
                         origin);
}

}  // namespace gpulab::machine
