#include "simulator/machine/texture.hpp"

#include <algorithm>
#include <cstring>

#include "simulator/machine/access.hpp"
#include "simulator/machine/addressing.hpp"
#include "simulator/machine/halves.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

using Texel = std::array<U32, 4>;  // As the registers hold it.

constexpr S64 in_border = -1;

const Texture& texture_of(const Instruction& instruction, const Context& context, unsigned lane) {
  const U64 object = context.value(instruction.sources[0], lane);
  if (object - 1 >= context.machine.textures().size()) {
    context.machine.abort(context, instruction, Abort::illegal_address,
                          {.kind = DefectKind::wild_pointer, .offset = static_cast<S64>(object)});
  }
  return context.machine.textures()[object - 1];
}

void check_coordinates(const Instruction& instruction, const Context& context) {
  for (const Operand& source : instruction.sources) {
    if (source.exists()) used(context, instruction, source, DefectKind::undefined_address);
  }
}

S64 texel_index(S64 index, S64 size, AddressMode mode) {
  if (index >= 0 && index < size) return index;
  if (mode == AddressMode::border) return in_border;
  if (mode == AddressMode::clamp) return std::clamp<S64>(index, 0, size - 1);
  const S64 period = mode == AddressMode::mirror ? 2 * size : size;
  const S64 place = ((index % period) + period) % period;
  return place < size ? place : period - 1 - place;
}

// The two texels around a point along one axis, and the weight of the second.
struct Neighbours {
  std::array<S64, 2> indices{};
  double weight = 0;
};

Neighbours neighbours_on(const Texture& texture, std::size_t axis, double coordinate, bool blends) {
  const auto size = static_cast<S64>(texture.size.at(axis));
  AddressMode mode = texture.address_modes.at(axis);
  if (texture.has_normalised_coordinates) {
    coordinate *= static_cast<double>(size);
  } else if (mode != AddressMode::border) {
    mode = AddressMode::clamp;
  }
  coordinate = std::isnan(coordinate) ? 0 : std::clamp(coordinate, -1e15, 1e15);
  // The hardware keeps eight bits of the fraction.
  if (blends) coordinate = std::floor(((coordinate - 0.5) * 256) + 0.5) / 256;
  const auto low = static_cast<S64>(std::floor(coordinate));
  return {{texel_index(low, size, mode), texel_index(low + 1, size, mode)},
          blends ? coordinate - std::floor(coordinate) : 0};
}

// Turns a direction into a place on one of a cube's six faces, and returns that face.
S64 project_on_cube(std::array<double, 3>& point) {
  const auto [x, y, z] = point;
  const double largest = std::max({std::abs(x), std::abs(y), std::abs(z)});
  const std::size_t axis = std::abs(z) == largest ? 2 : std::abs(y) == largest ? 1 : 0;
  const std::size_t face = (2 * axis) + (point.at(axis) < 0 ? 1 : 0);
  const std::array<std::array<double, 2>, 6> places{
      {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
  point = {((places.at(face)[0] / largest) + 1) / 2, ((places.at(face)[1] / largest) + 1) / 2, 0};
  return static_cast<S64>(face);
}

Texel decode_texel(const Texture& texture, const U8* bytes) {
  const TexelFormat& format = texture.format;
  const U32 unused_bits = 32 - (8 * format.channel_bytes);
  Texel texel{};
  for (U32 channel = 0; channel < format.channels; ++channel) {
    U32& value = texel.at(channel);
    std::memcpy(&value, bytes + (U64{channel} * format.channel_bytes), format.channel_bytes);
    if (format.kind == ChannelKind::real) {
      if (format.channel_bytes == 2) value = to_word(static_cast<float>(from_half(value, false)));
      continue;
    }
    const bool is_signed = format.kind == ChannelKind::integer;
    if (is_signed) value = static_cast<U32>(static_cast<S32>(value << unused_bits) >> unused_bits);
    if (!texture.has_normalised_values) continue;
    const auto largest = static_cast<float>(~U32{0} >> (unused_bits + (is_signed ? 1 : 0)));
    value = to_word(std::max(static_cast<float>(static_cast<S32>(value)) / largest, -1.0F));
  }
  return texel;
}

// Samples one texture for some lanes of a warp.
class Sampler {
 public:
  Sampler(const Instruction& instruction, const Context& context, const Texture& texture,
          Mask lanes)
      : instruction_(&instruction),
        context_(&context),
        texture_(&texture),
        how_(std::bit_cast<TextureAccess>(instruction.immediate)),
        blends_(!how_.has_whole_coordinates && (texture.interpolates || how_.gathers)),
        lanes_(lanes) {
    for (const unsigned lane : Lanes{lanes}) points_[lane] = point_of(lane);
  }

  void sample() {
    const Row<Texel> texels = how_.gathers ? gather() : blends_ ? blend() : fetch(0, lanes_);
    for (const unsigned lane : Lanes{lanes_}) {
      for (std::size_t i = 0; i < texels[lane].size(); ++i) {
        const Operand& result = instruction_->results.at(i);
        context_->set(result, lane, texels[lane].at(i));
        if (has_lane(undefined_, lane))
          mark_undefined(*context_->frame, result, lane, ~U64{0}, origin_);
      }
    }
  }

 private:
  using Point = std::array<Neighbours, 3>;

  [[nodiscard]] Point point_of(unsigned lane) const {
    const auto source = [&](std::size_t index) {
      return static_cast<U32>(context_->value(instruction_->sources.at(index), lane));
    };
    const std::size_t first = how_.is_layered ? 2 : 1;
    Point point{};
    std::array<double, 3> place{};
    for (std::size_t axis = 0; axis < (how_.is_cube ? 3U : how_.dimensions); ++axis) {
      place.at(axis) = from_word<float>(source(first + axis));
    }
    const S64 face = how_.is_cube ? project_on_cube(place) : 0;
    for (std::size_t axis = 0; axis < how_.dimensions; ++axis) {
      if (how_.has_whole_coordinates) {
        point.at(axis).indices[0] =
            texel_index(static_cast<S32>(source(first + axis)),
                        static_cast<S64>(texture_->size.at(axis)), AddressMode::border);
      } else {
        point.at(axis) = neighbours_on(*texture_, axis, place.at(axis), blends_);
      }
    }
    if (how_.is_layered || how_.is_cube) {
      const S64 layer = how_.is_layered ? S64{source(1)} * (how_.is_cube ? 6 : 1) : 0;
      point[2].indices[0] = std::min(layer + face, static_cast<S64>(texture_->size[2]) - 1);
    }
    return point;
  }

  // Bit i of `corner` chooses between the two neighbours along axis i.
  Row<Texel> fetch(unsigned corner, Mask lanes) {
    Row<Texel> texels{};
    Row<U64> addresses{};
    for (const unsigned lane : Lanes{lanes}) {
      std::array<U64, 3> at{};
      for (unsigned axis = 0; axis < at.size(); ++axis) {
        const S64 index = points_[lane].at(axis).indices.at((corner >> axis) & 1U);
        if (index == in_border) lanes &= ~lane_bit(lane);
        at.at(axis) = static_cast<U64>(index);
      }
      addresses[lane] =
          texture_->row_address(at[1], at[2]) + (at[0] * texture_->format.size_bytes());
      if (!how_.has_whole_coordinates) texels[lane] = texture_->border;
    }
    for_each_access(
        *instruction_, *context_, Act::read, texture_->format.size_bytes(), addresses, lanes,
        [&](const Access& access) {
          for (const unsigned lane : Lanes{access.lanes}) {
            texels[lane] = decode_texel(*texture_, access.region.bytes + access.offsets[lane]);
            if (const std::optional<Origin> origin = origin_if_undefined(access, lane)) {
              undefined_ |= lane_bit(lane);
              origin_ = *origin;
            }
          }
        });
    return texels;
  }

  // A texel whose weight is 0 is not read.
  Row<Texel> blend() {
    Row<std::array<double, 4>> sums{};
    for (unsigned corner = 0; corner < 1U << how_.dimensions; ++corner) {
      Row<double> weights{};
      for (const unsigned lane : Lanes{lanes_}) {
        weights[lane] = 1;
        for (unsigned axis = 0; axis < how_.dimensions; ++axis) {
          const double weight = points_[lane].at(axis).weight;
          weights[lane] *= ((corner >> axis) & 1U) != 0 ? weight : 1 - weight;
        }
      }
      const Mask lanes = lanes_where([&](unsigned lane) { return weights[lane] != 0; });
      const Row<Texel> texels = fetch(corner, lanes);
      for (const unsigned lane : Lanes{lanes}) {
        for (std::size_t i = 0; i < texels[lane].size(); ++i) {
          sums[lane].at(i) += weights[lane] * from_word<float>(texels[lane].at(i));
        }
      }
    }
    Row<Texel> blended{};
    for (const unsigned lane : Lanes{lanes_}) {
      std::ranges::transform(sums[lane], blended[lane].begin(),
                             [](double sum) { return to_word(static_cast<float>(sum)); });
    }
    return blended;
  }

  Row<Texel> gather() {
    constexpr std::array corners{2U, 3U, 1U, 0U};  // Anticlockwise from the lower left.
    Row<Texel> gathered{};
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Row<Texel> texels = fetch(corners.at(i), lanes_);
      for (const unsigned lane : Lanes{lanes_})
        gathered[lane].at(i) = texels[lane].at(how_.gathered_channel);
    }
    return gathered;
  }

  const Instruction* instruction_;
  const Context* context_;
  const Texture* texture_;
  TextureAccess how_;
  bool blends_;
  Mask lanes_;
  Row<Point> points_{};
  Mask undefined_ = 0;
  Origin origin_ = 0;
};

// A surface's first coordinate is in bytes.
U64 surface_address(const Instruction& instruction, Context& context, unsigned lane) {
  const auto how = std::bit_cast<TextureAccess>(instruction.immediate);
  const Texture& surface = texture_of(instruction, context, lane);
  const auto source = [&](std::size_t index) -> S64 {
    return static_cast<S32>(context.value(instruction.sources.at(index), lane));
  };
  std::array<S64, 3> at{0, 0, how.is_layered ? source(1) : 0};
  for (std::size_t axis = 0; axis < how.dimensions; ++axis)
    at.at(axis) = source(axis + (how.is_layered ? 2 : 1));

  const std::array last{static_cast<S64>(surface.pitch_bytes) - how.size_bytes,
                        static_cast<S64>(surface.size[1]) - 1,
                        static_cast<S64>(surface.size[2]) - 1};
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    const S64 inside = std::max<S64>(std::min(at.at(axis), last.at(axis)), 0);
    if (inside == at.at(axis)) continue;
    if (how.outside == TextureAccess::Outside::zero) return 0;
    if (how.outside == TextureAccess::Outside::trap) {
      context.active = lane_bit(lane);
      context.machine.abort(context, instruction, Abort::illegal_address,
                            {.kind = DefectKind::outside_surface,
                             .offset = at.at(axis),
                             .size_bytes = static_cast<U64>(std::max<S64>(last.at(axis), 0)),
                             .detail = std::array{"x", "y", "z"}.at(axis)});
    }
    at.at(axis) = inside;
  }
  return surface.row_address(static_cast<U64>(at[1]), static_cast<U64>(at[2])) +
         static_cast<U64>(at[0]);
}

}  // namespace

void sample_texture(const Instruction& instruction, Context& context) {
  check_coordinates(instruction, context);
  const auto object = [&](unsigned lane) { return context.value(instruction.sources[0], lane); };
  for (Mask left = context.active; left != 0;) {
    const unsigned first = first_lane(left);
    const Mask alike =
        left & lanes_where([&](unsigned lane) { return object(lane) == object(first); });
    Sampler(instruction, context, texture_of(instruction, context, first), alike).sample();
    left &= ~alike;
  }
}

void locate_in_surface(const Instruction& instruction, Context& context) {
  check_coordinates(instruction, context);
  for (const unsigned lane : Lanes{context.active}) {
    context.set(instruction.results[0], lane, surface_address(instruction, context, lane));
  }
}

}  // namespace gpulab::machine
