// The calls for arrays, and for texture and surface objects.
//
// An array is ordinary device memory, whose rows follow one another. Its handle is its address.
#include "simulator/cudart/operations.hpp"

namespace gpulab::cudart {
namespace {

using machine::address_of;
using machine::Texture;

struct ResourceDescription {
  enum : U8 { array, mipmapped_array, linear, pitched };
  int type;
  const void* pointer;
  ChannelDescription channels;
  std::size_t width;  // For linear memory, its size in bytes.
  std::size_t height;
  std::size_t pitch;
};

struct TextureDescription {
  std::array<int, 3> address_modes;
  int filter_mode;
  int read_mode;
  int is_srgb;
  std::array<U32, 4> border;
  int has_normalised_coordinates;
};

std::optional<machine::TexelFormat> format_of(const ChannelDescription& given) {
  if (given.kind > 3) throw ptx::Unsupported("compressed, packed and video formats of texels");
  const int bits = given.bits[0];
  const auto channels = static_cast<U32>(std::ranges::count(given.bits, bits));
  const bool is_possible =
      given.kind >= 0 && given.kind < 3 && channels != 3 &&
      (bits == 16 || bits == 32 || (bits == 8 && given.kind != 2)) &&
      std::ranges::all_of(
          std::span(given.bits).subspan(channels), [](int other) { return other == 0; });
  if (!is_possible) return std::nullopt;
  return machine::TexelFormat{static_cast<machine::ChannelKind>(given.kind), channels,
                              static_cast<U32>(bits / 8)};
}

const Array* array_at(const Runtime& state, const void* handle) {
  const auto found = state.arrays.find(address_of(handle));
  return found != state.arrays.end() ? &found->second : nullptr;
}

Error describe_resource(const Runtime& state, const ResourceDescription* given, Texture& texture) {
  if (given == nullptr) return Error::invalid_value;
  if (given->type == ResourceDescription::mipmapped_array)
    throw ptx::Unsupported("mipmapped arrays");
  if (given->type == ResourceDescription::array) {
    const Array* array = array_at(state, given->pointer);
    if (array != nullptr) texture = array->texels;
    return array != nullptr ? Error::success : Error::invalid_handle;
  }
  const auto format = format_of(given->channels);
  if (!format) return Error::invalid_channel_descriptor;
  constexpr U64 texture_alignment = 512;
  constexpr U64 pitch_alignment = 32;
  const bool is_linear = given->type == ResourceDescription::linear;
  if (given->pointer == nullptr || address_of(given->pointer) % texture_alignment != 0 ||
      (!is_linear && (given->pitch % pitch_alignment != 0 || given->width * given->height == 0))) {
    return Error::invalid_value;
  }
  texture = {address_of(given->pointer), *format};
  texture.size = {std::max<U64>(given->width / (is_linear ? format->size_bytes() : 1), 1),
                  is_linear ? 1 : given->height, 1};
  texture.pitch_bytes = is_linear ? given->width : given->pitch;
  return Error::success;
}

Error describe_sampling(const TextureDescription& given, Texture& texture) {
  if (given.is_srgb != 0) throw ptx::Unsupported("sRGB textures");
  const bool holds_reals = texture.format.kind == machine::ChannelKind::real;
  std::ranges::transform(given.address_modes, texture.address_modes.begin(),
                         [](int mode) { return static_cast<machine::AddressMode>(mode & 3); });
  texture.interpolates = given.filter_mode == 1;
  texture.has_normalised_values = given.read_mode == 1;
  texture.has_normalised_coordinates = given.has_normalised_coordinates != 0;
  texture.border = given.border;
  if (texture.has_normalised_values && texture.format.channel_bytes == 4)
    return Error::invalid_norm_setting;
  return texture.interpolates && !holds_reals && !texture.has_normalised_values
             ? Error::invalid_filter_setting
             : Error::success;
}

Error add_object(Runtime& state, const Texture& texture, U64* object) {
  state.machine().textures().push_back(texture);
  return give(object, state.machine().textures().size());
}

// `x` is in bytes.
End end_in(const Array& array, U64 x, U64 y, U64 z) {
  const Texture& texels = array.texels;
  return {texels.row_address(y, z) + x, texels.pitch_bytes, texels.pitch_bytes * texels.size[1]};
}

struct ArrayPlace {
  const void* array;
  std::size_t x_bytes;
  std::size_t y;
};

// If the extent has only a width, the bytes run on from one row of the array to the next.
Error copy_with_array(const char* call, Direction way, ArrayPlace place, End other, Extent extent,
                      Direction direction, std::optional<Handle> stream = {}) {
  return serve([&](Runtime& state) {
    const Array* array = array_at(state, place.array);
    if (array == nullptr) return Error::invalid_handle;
    if (direction != way && direction < Direction::within_device) return Error::invalid_direction;
    Copy copy{call, end_in(*array, place.x_bytes, place.y, 0), other, extent, direction};
    if (extent.depth == 0) {
      copy.extent = {extent.width, 1, 1};
      copy.to.pitch = extent.width;
    } else if (place.x_bytes + extent.width > copy.to.pitch) {
      return Error::invalid_value;
    }
    if (way == Direction::to_host) std::swap(copy.to, copy.from);
    return start_copy(state, copy, stream);
  });
}

}  // namespace

// A position in an array is in texels. So is the extent, if either side is an array.
Error resolve_copy(Runtime& state, const char* call, const Copy3d* given, Copy& made) {
  if (given == nullptr) return Error::invalid_value;
  made = {call, {}, {}, given->extent, given->direction};
  for (const auto& [side, end] :
       {std::pair(&given->from, &made.from), std::pair(&given->to, &made.to)}) {
    const auto [x, y, z] = side->position;
    if (side->array == nullptr) {
      const U64 slice = side->pitched.pitch * side->pitched.height;
      *end = {address_of(side->pitched.pointer) + x + (y * side->pitched.pitch) + (z * slice),
              side->pitched.pitch, slice};
      continue;
    }
    const Array* array = array_at(state, side->array);
    if (array == nullptr) return Error::invalid_handle;
    if (x + given->extent.width > array->texels.size[0] ||
        y + given->extent.height > array->texels.size[1])
      return Error::invalid_value;
    *end = end_in(*array, x * array->texels.format.size_bytes(), y, z);
    made.extent.width = given->extent.width * array->texels.format.size_bytes();
  }
  return Error::success;
}

EXPORT Error cudaMalloc3DArray(void** array, const ChannelDescription* channels, Extent extent,
                               unsigned flags) {
  return serve([&](Runtime& state) {
    if (channels == nullptr || extent.width == 0) return Error::invalid_value;
    const auto format = format_of(*channels);
    if (!format) return Error::invalid_channel_descriptor;
    constexpr U64 longest_side = U64{1} << 17U;
    if (std::max({extent.width, extent.height, extent.depth}) > longest_side)
      return Error::invalid_value;
    Texture texels{0,
                   *format,
                   {extent.width, std::max<U64>(extent.height, 1), std::max<U64>(extent.depth, 1)},
                   extent.width * format->size_bytes()};
    const Error error =
        allocate(state, Space::global, array, texels.row_address(0, texels.size[2]));
    if (error != Error::success) return error;
    texels.address = address_of(*array);
    state.arrays[texels.address] = {texels, *channels, extent, flags};
    return Error::success;
  });
}

EXPORT Error cudaMallocArray(void** array, const ChannelDescription* channels, std::size_t width,
                             std::size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

EXPORT Error cudaFreeArray(void* array) {
  return serve([&](Runtime& state) {
    state.arrays.erase(address_of(array));
    return wait_and_release(state, "cudaFreeArray", array, Space::global);
  });
}

EXPORT Error cudaArrayGetInfo(ChannelDescription* channels, Extent* extent, unsigned* flags,
                              const void* handle) {
  return serve([&](Runtime& state) {
    const Array* array = array_at(state, handle);
    if (array == nullptr) return Error::invalid_handle;
    give(channels, array->channels);
    give(extent, array->extent);
    give(flags, array->flags);
    return Error::success;
  });
}

EXPORT Error cudaGetChannelDesc(ChannelDescription* channels, const void* array) {
  return cudaArrayGetInfo(channels, nullptr, nullptr, array);
}

EXPORT Error cudaMemcpyToArray(void* to, std::size_t x, std::size_t y, const void* from,
                               std::size_t size, Direction direction) {
  return copy_with_array("cudaMemcpyToArray", Direction::to_device, {to, x, y},
                         {address_of(from), size}, {size}, direction);
}
EXPORT_PTDS(cudaMemcpyToArray)

EXPORT Error cudaMemcpyFromArray(void* to, const void* from, std::size_t x, std::size_t y,
                                 std::size_t size, Direction direction) {
  return copy_with_array("cudaMemcpyFromArray", Direction::to_host, {from, x, y},
                         {address_of(to), size}, {size}, direction);
}
EXPORT_PTDS(cudaMemcpyFromArray)

EXPORT Error cudaMemcpy2DToArray(void* to, std::size_t x, std::size_t y, const void* from,
                                 std::size_t pitch, std::size_t width, std::size_t height,
                                 Direction direction) {
  return copy_with_array("cudaMemcpy2DToArray", Direction::to_device, {to, x, y},
                         {address_of(from), pitch}, {width, height, 1}, direction);
}
EXPORT_PTDS(cudaMemcpy2DToArray)

EXPORT Error cudaMemcpy2DToArrayAsync(void* to, std::size_t x, std::size_t y, const void* from,
                                      std::size_t pitch, std::size_t width, std::size_t height,
                                      Direction direction, Handle stream) {
  return copy_with_array("cudaMemcpy2DToArrayAsync", Direction::to_device, {to, x, y},
                         {address_of(from), pitch}, {width, height, 1}, direction, stream);
}
EXPORT_PTSZ(cudaMemcpy2DToArrayAsync)

EXPORT Error cudaMemcpy2DFromArray(void* to, std::size_t pitch, const void* from, std::size_t x,
                                   std::size_t y, std::size_t width, std::size_t height,
                                   Direction direction) {
  return copy_with_array("cudaMemcpy2DFromArray", Direction::to_host, {from, x, y},
                         {address_of(to), pitch}, {width, height, 1}, direction);
}
EXPORT_PTDS(cudaMemcpy2DFromArray)

EXPORT Error cudaMemcpy2DFromArrayAsync(void* to, std::size_t pitch, const void* from,
                                        std::size_t x, std::size_t y, std::size_t width,
                                        std::size_t height, Direction direction, Handle stream) {
  return copy_with_array("cudaMemcpy2DFromArrayAsync", Direction::to_host, {from, x, y},
                         {address_of(to), pitch}, {width, height, 1}, direction, stream);
}
EXPORT_PTSZ(cudaMemcpy2DFromArrayAsync)

EXPORT Error cudaCreateTextureObject(U64* object, const ResourceDescription* resource,
                                     const TextureDescription* sampling, const void* view) {
  return serve([&](Runtime& state) {
    if (view != nullptr) throw ptx::Unsupported("resource views of textures");
    Texture texture;
    Error error =
        sampling != nullptr ? describe_resource(state, resource, texture) : Error::invalid_value;
    if (error == Error::success) error = describe_sampling(*sampling, texture);
    return error == Error::success ? add_object(state, texture, object) : error;
  });
}

EXPORT Error cudaCreateSurfaceObject(U64* object, const ResourceDescription* resource) {
  return serve([&](Runtime& state) {
    if (resource == nullptr || resource->type != ResourceDescription::array)
      return Error::invalid_value;
    Texture surface;
    const Error error = describe_resource(state, resource, surface);
    return error == Error::success ? add_object(state, surface, object) : error;
  });
}

// The object stays usable, because kernels that are still queued may need it.
EXPORT Error cudaDestroyTextureObject(U64 object) {
  return serve([&](Runtime& state) {
    return object <= state.machine().textures().size() ? Error::success : Error::invalid_value;
  });
}
EXPORT_AS(cudaDestroyTextureObject, cudaDestroySurfaceObject)

}  // namespace gpulab::cudart
