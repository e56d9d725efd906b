// The tensor cores' instructions: wmma, mma and ldmatrix.
//
// A matrix is loaded and stored with ordinary accesses by each lane, so every checker sees them.
// The whole warp waits before each of these instructions, and again after one that touches memory.
#include <algorithm>

#include "protocol/profile.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/translate/fragments.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

MatrixSizes take_sizes(Opcode& opcode) {
  constexpr std::array<MatrixSizes, 10> sizes{{{16, 16, 16},
                                               {32, 8, 16},
                                               {8, 32, 16},
                                               {16, 16, 8},
                                               {8, 8, 4},
                                               {8, 8, 16},
                                               {16, 8, 4},
                                               {16, 8, 8},
                                               {16, 8, 16},
                                               {16, 8, 32}}};
  return sizes.at(opcode.require_one_of({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4",
                                         "m8n8k16", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"}));
}

MatrixElement element_of(Type type) {
  using enum MatrixElement;
  if (type.kind == Type::Kind::bfloat) return bf16;
  if (type.is_real())
    return type.bits == 16 ? f16 : type.bits == 32 ? MatrixElement::f32 : MatrixElement::f64;
  return type.bits == 32 ? s32 : type.is_signed() ? s8 : u8;
}

Type register_type(const Fragment& fragment) { return fragment.element_bytes() == 8 ? u64 : u32; }

// A fragment of halves may have more registers than it needs. The others repeat the first ones.
const std::vector<ptx::Operand>& registers_at(const Builder& code, const Opcode& opcode,
                                              std::size_t operand, const Fragment& fragment) {
  const std::vector<ptx::Operand>& registers = code.operand(operand).parts;
  if (fragment.columns() < 4 * fragment.run() || registers.size() < fragment.registers())
    opcode.reject();
  return registers;
}

void wait_for_warp(Builder& code, Opcode& opcode, Collective collective = Collective::other) {
  opcode.ignore({"sync", "aligned"});
  opcode.require_all_modifiers_taken();
  const Operand members = code.constant(all_lanes);
  Instruction& wait = code.end_basic_block(Exit::collective).last;
  wait.sources[0] = members;
  wait.collective = collective;
}

Operand lane_number(Builder& code) { return special_register(code, "%laneid").value_or(Operand{}); }

void emit_opaque_access(Builder& code, MemoryRole role, unsigned element_bytes,
                        const Instruction& access) {
  emit_access(code, role, element_bytes, access);
  code.last_step().place.is_opaque = true;
}

Operand load_from(Builder& code, Instruction place, unsigned element_bytes) {
  place.results[0] = code.temporary(element_bytes == 8);
  emit_opaque_access(code, MemoryRole::load, element_bytes, place);
  return place.results[0];
}

Operand with_part(Builder& code, Operand whole, Operand part, unsigned shift) {
  return code.carry(
      lanewise([](U32 low, U32 high, U32 bits) { return low | (high << (bits & 31U)); }),
      {whole, part, code.constant(shift)});
}

// A fragment's elements in memory.
class StoredFragment {
 public:
  StoredFragment(Builder& code, const Fragment& fragment, bool is_row_major,
                 const Instruction& start)
      : code_(&code),
        fragment_(fragment),
        has_contiguous_rows_(is_row_major != (fragment.role == MatrixRole::b)),
        start_(start),
        stride_(code.operand_count() > 2
                    ? code.source(2, u32)
                    : code.constant(has_contiguous_rows_ ? fragment.columns() : fragment.rows())) {
    const Operand lane = lane_number(code);
    Operand major = code.compute(lanewise([](U32 number) { return number / 4; }), {lane});
    Operand minor = code.compute(lanewise([](U32 number, U32 run) { return number % 4 * run; }),
                                 {lane, code.constant(fragment.run())});
    if (!has_contiguous_rows_) std::swap(major, minor);
    start_.sources[0] = offset(
        code.resize(start.sources[0], start.sources[0].wide ? u64 : u32, true), major, minor);
  }

  Operand load(unsigned register_index) {
    const unsigned packed = fragment_.elements_per_register();
    const unsigned bytes = fragment_.element_bytes();
    const unsigned first = register_index * packed;
    if (has_contiguous_rows_) return load_from(*code_, place_of(first), packed * bytes);
    Operand value = load_from(*code_, place_of(first), bytes);
    for (unsigned part = 1; part < packed; ++part) {
      value = with_part(*code_, value, load_from(*code_, place_of(first + part), bytes),
                        8 * bytes * part);
    }
    return value;
  }

  void store(unsigned register_index, Operand value) {
    const unsigned packed = fragment_.elements_per_register();
    const unsigned parts = has_contiguous_rows_ ? 1 : packed;
    for (unsigned part = 0; part < parts; ++part) {
      Instruction access = place_of((register_index * packed) + part);
      access.sources[1] =
          part == 0 ? value : code_->carry(lanewise([](U32 pair) { return pair >> 16U; }), {value});
      emit_opaque_access(*code_, MemoryRole::store, fragment_.element_bytes() * packed / parts,
                         access);
    }
  }

 private:
  Operand offset(Operand address, Operand major, Operand minor) {
    return code_->compute(
        lanewise([](U64 base, U32 rows, U32 stride, U32 columns, U32 bytes) {
          return base + (((U64{rows} * stride) + columns) * bytes);
        }),
        {address, major, stride_, minor, code_->constant(fragment_.element_bytes())});
  }

  Instruction place_of(unsigned element) {
    auto [major, minor] = fragment_.position(element);
    if (!has_contiguous_rows_) std::swap(major, minor);
    Instruction access = start_;
    access.sources[0] = offset(start_.sources[0], code_->constant(major), code_->constant(minor));
    return access;
  }

  Builder* code_;
  Fragment fragment_;
  bool has_contiguous_rows_;
  Instruction start_;
  Operand stride_;
};

void move_fragment(Builder& code, Opcode& opcode) {
  const bool loads = opcode.require_one_of({"load", "store"}) == 0;
  const std::size_t role = std::min<std::size_t>(opcode.require_one_of({"a", "b", "c", "d"}), 2);
  const Fragment fragment{take_sizes(opcode), static_cast<MatrixRole>(role),
                          opcode.take("tf32") ? MatrixElement::tf32 : element_of(opcode.type())};
  const bool is_row_major = opcode.require_one_of({"row", "col"}) == 0;
  const Window window = take_window(code, opcode);
  const std::vector<ptx::Operand>& registers = registers_at(code, opcode, loads ? 0 : 1, fragment);
  wait_for_warp(code, opcode);

  StoredFragment stored(code, fragment, is_row_major,
                        located(code, code.operand(loads ? 1 : 0), window));
  std::vector<Operand> loaded;
  for (unsigned i = 0; i < fragment.registers(); ++i) {
    if (loads) {
      loaded.push_back(stored.load(i));
    } else {
      stored.store(i, code.source(registers[i], register_type(fragment)));
    }
  }
  wait_for_warp(code, opcode);
  for (std::size_t i = 0; loads && i < registers.size(); ++i)
    code.assign(code.target(registers[i]), loaded[i % loaded.size()]);
}

// For both, `immediate` is the index of the staged operand.
void stage_operand(const Instruction& instruction, Context& context) {
  const Operand& operand = instruction.sources[0];
  const Register& source = used(context, instruction, operand, DefectKind::undefined_arithmetic);
  Row<U64>& staged = context.machine.staged_operands().at(instruction.immediate);
  if (operand.wide) {
    staged = source.wide;
  } else {
    std::ranges::copy(source.narrow, staged.begin());
  }
}

void take_staged_operand(const Instruction& instruction, Context& context) {
  const Row<U64>& staged = context.machine.staged_operands().at(instruction.immediate);
  for (const unsigned lane : Lanes{context.active})
    context.set(instruction.results[0], lane, staged[lane]);
}

// The types are those of D, A, B and C. Where only two are named, A and B are halves or tf32.
void multiply_matrices(Builder& code, Opcode& opcode) {
  const MatrixElement unnamed = opcode.take("tf32") ? MatrixElement::tf32 : MatrixElement::f16;
  const bool names_all = opcode.type_count() == 4;
  const MatrixProduct product{take_sizes(opcode),
                              names_all ? element_of(opcode.type(1)) : unnamed,
                              names_all ? element_of(opcode.type(2)) : unnamed,
                              element_of(opcode.type(names_all ? 3 : 1)),
                              element_of(opcode.type(0)),
                              opcode.take("satfinite")};
  opcode.ignore({"row", "col", "rn"});
  wait_for_warp(code, opcode, Collective::matrix_product);

  const auto [m, n, k] = product.sizes;
  constexpr U32 products_per_instruction = 512;
  code.charge({static_cast<U32>(protocol::Path::ticks_per_instruction * m * n * k /
                                products_per_instruction)});
  U64 staged = 0;
  std::size_t operand = 1;
  for (const Fragment& fragment : {Fragment{product.sizes, MatrixRole::a, product.a},
                                   {product.sizes, MatrixRole::b, product.b},
                                   {product.sizes, MatrixRole::accumulator, product.c}}) {
    const std::vector<ptx::Operand>& registers = registers_at(code, opcode, operand++, fragment);
    for (unsigned i = 0; i < fragment.registers(); ++i) {
      const Operand source = code.source(registers[i], register_type(fragment));
      Instruction& step = code.emit(stage_operand);
      step.sources[0] = source;
      step.immediate = staged++;
    }
  }
  code.emit(multiply_fragments).immediate = std::bit_cast<U64>(product);
  staged = 0;
  for (const ptx::Operand& result :
       registers_at(code, opcode, 0, {product.sizes, MatrixRole::accumulator, product.d})) {
    const Operand target = code.target(result);
    Instruction& step = code.emit(take_staged_operand);
    step.results[0] = target;
    step.immediate = staged++;
  }
}

void use_wmma(Builder& code, Opcode& opcode) {
  if (opcode.take("mma")) {
    multiply_matrices(code, opcode);
  } else {
    move_fragment(code, opcode);
  }
}

// Gives each lane the address of its part of an 8 x 8 matrix, whose rows' addresses are in eight
// lanes. The sources are those addresses, the first of those lanes, and whether to transpose.
void address_in_matrix(const Instruction& instruction, Context& context) {
  const auto first = static_cast<unsigned>(context.value(instruction.sources[1], 0));
  const bool transposes = context.value(instruction.sources[2], 0) != 0;
  for (const unsigned lane : Lanes{context.active}) {
    const unsigned row = transposes ? lane % 4 * 2 : lane / 4;
    const unsigned column = transposes ? lane / 4 : lane % 4 * 2;
    context.set(instruction.results[0], lane,
                context.value(instruction.sources[0], first + row) + (U64{2} * column));
  }
}

void load_matrices(Builder& code, Opcode& opcode) {
  opcode.require_one_of({"m8n8"});
  opcode.ignore({"x1", "x2", "x4"});
  const bool transposes = opcode.take("trans");
  const Window window = take_window(code, opcode);
  const std::vector<ptx::Operand>& targets = code.operand(0).parts;
  if (targets.empty() || targets.size() > 4 || opcode.type().bits != 16) opcode.reject();
  wait_for_warp(code, opcode);

  const Instruction rows = located(code, code.operand(1), window);
  const auto load_rows = [&](U64 first_lane, unsigned bytes) {
    Instruction place = rows;
    place.sources[0] = code.compute(
        {address_in_matrix, true},
        {rows.sources[0], code.constant(first_lane), code.constant(transposes ? 1 : 0)});
    return load_from(code, place, bytes);
  };
  std::vector<Operand> loaded;
  for (U64 i = 0; i < targets.size(); ++i) {
    const Operand low = load_rows(8 * i, transposes ? 2 : 4);
    loaded.push_back(transposes ? with_part(code, low, load_rows((8 * i) + 1, 2), 16) : low);
  }
  wait_for_warp(code, opcode);
  for (std::size_t i = 0; i < targets.size(); ++i) code.assign(code.target(targets[i]), loaded[i]);
}

}  // namespace

Rules matrix_rules() {
  return {{"wmma", use_wmma}, {"mma", multiply_matrices}, {"ldmatrix", load_matrices}};
}

}  // namespace gpulab::translate
