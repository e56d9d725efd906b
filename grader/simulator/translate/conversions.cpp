// mov and cvt.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

void pack_parts(Builder& code, Type type, const std::vector<ptx::Operand>& parts) {
  const Type part{Type::Kind::natural, type.bits / static_cast<unsigned>(parts.size())};
  const Operation append = for_bits(type, []<typename T>(T) {
    return lanewise(
        [](T low, U32 more, U32 shift) { return low | (T{more} << (shift % (8 * sizeof(T)))); });
  });
  Operand whole = code.resize(code.source(parts[0], part), part, type.is_wide());
  for (std::size_t i = 1; i < parts.size(); ++i) {
    whole = code.carry(append, {whole, code.resize(code.source(parts[i], part), part, false),
                                code.constant(i * part.bits)});
  }
  code.assign(whole);
}

void unpack_parts(Builder& code, Type type, const std::vector<ptx::Operand>& parts) {
  const U64 bits = type.bits / parts.size();
  const Operation pick = for_bits(type, []<typename T>(T) {
    return lanewise([](T whole, U32 shift, U32 mask) {
      return static_cast<U32>(whole >> (shift % (8 * sizeof(T)))) & mask;
    });
  });
  const Operand whole = code.source(1, type);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    code.assign(code.target(parts[i]), code.carry(pick, {whole, code.constant(i * bits),
                                                         code.constant((U64{1} << bits) - 1)}));
  }
}

void move_value(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  code.count_nothing();
  if (!code.operand(0).parts.empty()) {
    unpack_parts(code, type, code.operand(0).parts);
  } else if (!code.operand(1).parts.empty()) {
    pack_parts(code, type, code.operand(1).parts);
  } else {
    code.assign(code.source(1, type));
  }
}

U64 greatest_of(Type type) { return ~U64{0} >> (64 - type.bits + (type.is_signed() ? 1 : 0)); }
U64 least_of(Type type) { return type.is_signed() ? ~greatest_of(type) : 0; }

void between_integers(Builder& code, Opcode& opcode, Type to, Type from) {
  const Operand target = code.target(code.operand(0));
  Operand value = code.source(1, from);
  if (opcode.take("sat")) {
    value = code.compute(
        lane_by_lane([](S64 a, S64 least, U64 most, bool is_signed) {
          return is_signed && a < 0 ? static_cast<U64>(std::max(a, least))
                                    : std::min(static_cast<U64>(a), most);
        }),
        {code.resize(value, from, true), code.constant(least_of(to), true),
         code.constant(greatest_of(to), true), code.constant(from.is_signed() ? 1 : 0)});
  } else if (from.bits < to.bits) {
    value = code.resize(value, from, to.is_wide());
  }
  code.assign(target, code.resize(value, to, target.wide));
}

// A float or a double that holds the source exactly.
Operand real_source(Builder& code, std::size_t index, Type from, bool flush) {
  if (from.is_half()) return widened(code, code.source(index, u32), from, 0, false);
  return flush && from == f32 ? flushed(code, code.source(index, from)) : code.source(index, from);
}

Operand as_double(Builder& code, Operand value) {
  return value.wide
             ? value
             : code.compute(lanewise([](float a) { return static_cast<double>(a); }), {value});
}

Operand rounded_to_whole(Builder& code, Opcode& opcode, Operand value) {
  const auto mode = opcode.take_one_of({"rni", "rzi", "rmi", "rpi"});
  if (!mode) return value;
  return code.compute(for_real(value.wide ? f64 : f32,
                               [&]<typename T>(T) {
                                 return std::array{lanewise([](T a) { return std::nearbyint(a); }),
                                                   lanewise([](T a) { return std::trunc(a); }),
                                                   lanewise([](T a) { return std::floor(a); }),
                                                   lanewise([](T a) { return std::ceil(a); })}
                                     .at(*mode);
                               }),
                      {value});
}

void real_to_integer(Builder& code, Opcode& opcode, Type to, Type from) {
  opcode.take("sat");  // This conversion always saturates.
  const Operand whole = as_double(
      code, rounded_to_whole(code, opcode, real_source(code, 1, from, opcode.take("ftz"))));
  const U64 of_nan = from == f64 || to.is_wide() ? U64{1} << (to.bits - 1) : 0;
  const Operand value = code.compute(
      lane_by_lane([](double a, S64 least, U64 most, U64 nan) {
        if (std::isnan(a)) return nan;
        if (a >= static_cast<double>(most)) return most;
        return a < 0
                   ? static_cast<U64>(a <= static_cast<double>(least) ? least : static_cast<S64>(a))
                   : static_cast<U64>(a);
      }),
      {whole, code.constant(least_of(to), true), code.constant(greatest_of(to), true),
       code.constant(of_nan, true)});
  const Operand target = code.target(code.operand(0));
  code.assign(target, code.resize(value, to, target.wide));
}

Operand integer_as_real(Builder& code, Type to, Type from, int rounding) {
  const Operation operation = for_integer(from, [&]<typename From>(From) {
    if (to == f32) return lanewise([](From a) { return a == 0 ? 0.0F : static_cast<float>(a); });
    return lanewise([](From a) { return a == 0 ? 0.0 : static_cast<double>(a); });
  });
  return compute_rounded(code, rounding, operation, {code.extended(1, from)});
}

// A double's NaN keeps its sign and its leading bits as a half.
Operand with_payload(Builder& code, Operand half, Operand source) {
  return code.compute(lane_by_lane([](U32 rounded, double a) {
                        const auto bits = std::bit_cast<U64>(a);
                        return std::isnan(a) ? static_cast<U32>(((bits >> 48U) & 0x8000U) |
                                                                0x7E00U | ((bits >> 42U) & 0x3FFU))
                                             : rounded;
                      }),
                      {half, source});
}

void to_real(Builder& code, Opcode& opcode, Type to, Type from) {
  const int rounding = take_rounding(opcode);
  const bool flush = opcode.take("ftz");
  const bool saturate = opcode.take("sat");
  const auto converted = [&](std::size_t index) {
    Operand value = from.is_real()
                        ? rounded_to_whole(code, opcode, real_source(code, index, from, flush))
                        : integer_as_real(code, to, from, rounding);
    if (saturate) value = saturated(code, value);
    if (to.is_half()) {
      const Operand half = narrowed(code, as_double(code, value), to, rounding, false);
      return from == f64 && to.kind != Type::Kind::bfloat ? with_payload(code, half, value) : half;
    }
    if (to.is_wide()) return as_double(code, value);
    if (value.wide) {
      // A double's NaN keeps its payload, so then the result is taken as bits.
      const Operation narrow =
          from == f64 ? lanewise([](double a) { return std::bit_cast<U32>(static_cast<float>(a)); })
                      : lanewise([](double a) { return static_cast<float>(a); });
      value = compute_rounded(code, rounding, narrow, {value});
    }
    return flush ? flushed(code, value) : value;
  };
  const Operand first = converted(1);
  code.assign(to.pair ? packed(code, converted(2), first) : first);
}

// A tf32 is a float whose low 13 bits are 0. With .rna, a tie is rounded away from zero.
void to_tensor_float(Builder& code, Opcode& opcode) {
  opcode.require_one_of({"rna"});
  code.assign(code.compute(lanewise([](U32 bits) {
                             const bool is_finite = (bits & 0x7F800000U) != 0x7F800000U;
                             return (bits + (is_finite ? 0x1000U : 0U)) & ~0x1FFFU;
                           }),
                           {code.source(1, f32)}));
}

void convert(Builder& code, Opcode& opcode) {
  if (opcode.take("tf32")) {
    to_tensor_float(code, opcode);
    return;
  }
  const Type to = opcode.type(0);
  const Type from = opcode.type(1);
  if (from.pair) opcode.reject();
  if (to.is_real()) {
    to_real(code, opcode, to, from);
  } else if (from.is_real()) {
    real_to_integer(code, opcode, to, from);
  } else {
    between_integers(code, opcode, to, from);
  }
}

}  // namespace

Rules conversion_rules() { return {{"mov", move_value}, {"cvt", convert}}; }

}  // namespace gpulab::translate
