// Texture and surface objects, and how a texture is sampled.
//
// The arithmetic follows the "Texture Fetching" chapter of NVIDIA's programming guide. There are no
// mipmaps, so every level of detail gives the one level that there is.
#pragma once

#include "simulator/machine/code.hpp"

namespace gpulab::machine {

// The values of these two are those of CUDA's enums.
enum class ChannelKind : U8 { integer, natural, real };
enum class AddressMode : U8 { wrap, clamp, mirror, border };

struct TexelFormat {
  ChannelKind kind = ChannelKind::real;
  U32 channels = 1;
  U32 channel_bytes = 4;

  [[nodiscard]] U32 size_bytes() const { return channels * channel_bytes; }
};

struct Texture {
  U64 address = 0;
  TexelFormat format;
  std::array<U64, 3> size{1, 1, 1};  // In texels. Layers and a cube's faces are the third.
  U64 pitch_bytes = 0;

  std::array<AddressMode, 3> address_modes{};
  bool interpolates = false;
  bool has_normalised_coordinates = false;
  bool has_normalised_values = false;  // Integers are read as floats between -1 or 0 and 1.
  std::array<U32, 4> border{};

  [[nodiscard]] U64 row_address(U64 y, U64 z) const {
    return address + (((z * size[1]) + y) * pitch_bytes);
  }
};

// What the coordinates of a tex, tld4, suld or sust mean. It is the instruction's `immediate`.
struct TextureAccess {
  enum class Outside : U8 { trap, clamp, zero };

  U8 dimensions = 1;
  bool is_layered = false;  // Then the first coordinate is the layer.
  bool is_cube = false;
  bool has_whole_coordinates = false;
  bool gathers = false;  // It returns one channel of the four texels around the point.
  U8 gathered_channel = 0;
  U8 size_bytes = 0;  // Of an access to a surface.
  Outside outside = Outside::trap;
};

// The sources of both handlers are the object and then the coordinates.

// Gives four results.
void sample_texture(const Instruction& instruction, Context& context);
// Gives the address of an access to a surface, or 0 if the access is to be left out.
void locate_in_surface(const Instruction& instruction, Context& context);

}  // namespace gpulab::machine
