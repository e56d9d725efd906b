// Reads of textures, and reads and writes of surfaces.

#include "simulator/machine/texture.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

TextureAccess take_geometry(Opcode& opcode) {
  constexpr std::array<TextureAccess, 7> geometries{
      {{1}, {2}, {3}, {1, true}, {2, true}, {2, false, true}, {2, true, true}}};
  return geometries.at(opcode.require_one_of({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"}));
}

// `place` is "[object, {coordinates}]".
Instruction texture_instruction(Builder& code, const Opcode& opcode, const ptx::Operand& place,
                                const TextureAccess& how) {
  const std::size_t count = (how.is_cube ? 3U : how.dimensions) + (how.is_layered ? 1U : 0U);
  if (place.parts.size() != 2 || place.parts[1].parts.size() < count) opcode.reject();
  Instruction made{.sources = {code.source(place.parts[0], u64)},
                   .immediate = std::bit_cast<U64>(how)};
  for (std::size_t i = 0; i < count; ++i)
    made.sources.at(i + 1) = code.source(place.parts[1].parts[i], u32);
  return made;
}

void read_texture(Builder& code, Opcode& opcode) {
  TextureAccess how = take_geometry(opcode);
  how.has_whole_coordinates = !opcode.type(1).is_real();
  how.gathers = opcode.name() == "tld4";
  if (how.gathers)
    how.gathered_channel = static_cast<U8>(opcode.require_one_of({"r", "g", "b", "a"}));
  const auto detail = opcode.take_one_of({"level", "grad"});
  opcode.ignore({"v4", "base"});
  const std::vector<ptx::Operand>& targets = code.operand(0).parts;
  if (targets.size() != 4 || opcode.type().bits != 32 ||
      code.operand_count() != (detail ? 3 + *detail : 2))
    opcode.reject();

  Instruction sample = texture_instruction(code, opcode, code.operand(1), how);
  sample.handler = sample_texture;
  for (Operand& result : sample.results) result = code.temporary(false);
  Instruction& step = code.emit(sample_texture);
  fill_in(step, sample);
  step.place.is_opaque = true;
  for (std::size_t i = 0; i < targets.size(); ++i)
    code.assign(code.target(targets[i]), sample.results.at(i));
}

// Runs a load or a store for the lanes whose address is not 0. A load gives the others zeros.
void access_inside_surface(const Instruction& instruction, Context& context) {
  const Mask active = context.active;
  context.active &=
      lanes_where([&](unsigned lane) { return context.value(instruction.sources[0], lane) != 0; });
  if (context.active != 0) instruction.inner(instruction, context);
  const Mask outside = active & ~context.active;
  context.active = active;
  for (const unsigned lane : Lanes{outside}) {
    for (const Operand& result : instruction.results) {
      if (result.exists()) context.set(result, lane, 0);
    }
  }
}

void access_surface(Builder& code, Opcode& opcode) {
  const bool loads = opcode.name() == "suld";
  const Type type = opcode.type();
  const std::vector<ptx::Operand>& values = code.operand(loads ? 0 : 1).parts;
  if (values.empty() || values.size() > 4) opcode.reject();
  opcode.require_one_of({"b"});
  opcode.ignore({"v2", "v4", "ca", "cg", "cs", "cv", "wb", "wt"});
  TextureAccess how = take_geometry(opcode);
  how.size_bytes = static_cast<U8>(values.size() * type.size_bytes());
  how.outside =
      static_cast<TextureAccess::Outside>(opcode.require_one_of({"trap", "clamp", "zero"}));

  Instruction locate = texture_instruction(code, opcode, code.operand(loads ? 1 : 0), how);
  locate.handler = locate_in_surface;
  locate.results[0] = code.temporary(true);
  fill_in(code.emit(locate_in_surface), locate);

  Instruction access{.sources = {locate.results[0]}, .elements = static_cast<U8>(values.size())};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (loads) {
      access.results.at(i) = code.target(values[i], type.is_wide());
    } else {
      access.sources.at(i + 1) = code.source(values[i], type);
    }
  }
  emit_access(code, loads ? MemoryRole::load : MemoryRole::store, type.size_bytes(), access);
  Instruction& step = code.last_step();
  step.inner = std::exchange(step.handler, access_inside_surface);
  step.place.is_opaque = true;
}

}  // namespace

Rules texture_rules() {
  return {{"tex", read_texture},
          {"tld4", read_texture},
          {"suld", access_surface},
          {"sust", access_surface}};
}

}  // namespace gpulab::translate
