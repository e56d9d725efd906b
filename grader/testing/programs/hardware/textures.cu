// Textures, surfaces and arrays.
#include <cuda_fp16.h>

#include "../support.cuh"

namespace {

constexpr int points = 16;

// Points inside and outside a texture of about four texels a side, in texels.
__device__ float coordinate(int axis) {
  return (static_cast<float>((threadIdx.x * (3 + (2 * axis))) % 29) * 0.25F) - 1.625F;
}

template <typename Read>
__global__ void sample(cudaTextureObject_t texture, float* out, Read read) {
  out[threadIdx.x] = read(texture, coordinate(0), coordinate(1), coordinate(2));
}

template <typename T>
std::vector<T> texels(std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>((i * 37 % 101) + 1);
  return values;
}

class Array {
 public:
  template <typename T>
  Array(const std::vector<T>& values, cudaChannelFormatDesc format, cudaExtent size,
        unsigned flags = 0) {
    OK(cudaMalloc3DArray(&array_, &format, size, flags));
    cudaMemcpy3DParms copy{};
    copy.extent = {size.width, std::max<std::size_t>(size.height, 1),
                   std::max<std::size_t>(size.depth, 1)};
    copy.srcPtr = {const_cast<T*>(values.data()),
                   size.width * (format.x + format.y + format.z + format.w) / 8, size.width,
                   copy.extent.height};
    copy.dstArray = array_;
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
  }
  explicit Array(cudaExtent size, unsigned flags = 0)
      : Array(texels<float>(256), cudaCreateChannelDesc<float>(), size, flags) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFreeArray(array_); }

  operator cudaResourceDesc() const {
    cudaResourceDesc resource{};
    resource.res.array.array = array_;
    return resource;
  }
  cudaArray_t handle() const { return array_; }

 private:
  cudaArray_t array_ = nullptr;
};

cudaTextureDesc sampling(cudaTextureAddressMode mode, bool interpolates,
                         bool is_normalised = false) {
  cudaTextureDesc made{};
  for (cudaTextureAddressMode& axis : made.addressMode) axis = mode;
  made.filterMode = interpolates ? cudaFilterModeLinear : cudaFilterModePoint;
  made.normalizedCoords = is_normalised ? 1 : 0;
  made.borderColor[0] = 200;
  return made;
}

template <typename Read>
void show_samples(const char* what, const cudaResourceDesc& resource, const cudaTextureDesc& how,
                  Read read, int places = 3) {
  cudaTextureObject_t texture = 0;
  const OnDevice<float> out(points);
  OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
  sample<<<1, points>>>(texture, out, read);
  show(what, out.fetch(), places);
  OK(cudaDestroyTextureObject(texture));
}

#define READ(...)                                                         \
  [] __device__(cudaTextureObject_t t, float x, [[maybe_unused]] float y, \
                [[maybe_unused]] float z) -> float { return __VA_ARGS__; }

__global__ void shift_surface(cudaSurfaceObject_t from, cudaSurfaceObject_t to) {
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const float clamped = surf2Dread<float>(from, (x - 1) * 4, y + 1, cudaBoundaryModeClamp);
  const float zeroed = surf2Dread<float>(from, (x + 1) * 4, y, cudaBoundaryModeZero);
  surf2Dwrite((1000 * clamped) + zeroed, to, x * 4, y);
  surf2Dwrite(-1.0F, to, (x + 4) * 4, y, cudaBoundaryModeZero);
}

}  // namespace

SCENARIO(address_modes) {
  const Array square({4, 4, 0});
  for (const auto mode :
       {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder}) {
    for (const bool interpolates : {false, true}) {
      show_samples("in texels", square, sampling(mode, interpolates), READ(tex2D<float>(t, x, y)));
      show_samples("normalised", square, sampling(mode, interpolates, true),
                   READ(tex2D<float>(t, x / 4, y / 4)));
    }
  }
}

SCENARIO(geometries) {
  const cudaTextureDesc smooth = sampling(cudaAddressModeClamp, true);
  show_samples("line", Array({5, 0, 0}), smooth, READ(tex1D<float>(t, x + 0.013F)));
  // A GPU rounds the products of three weights, so its last digits differ.
  show_samples("box", Array({4, 3, 5}), smooth, READ(tex3D<float>(t, x, y, z)), 0);
  show_samples("lines", Array({4, 0, 3}, cudaArrayLayered), smooth,
               READ(tex1DLayered<float>(t, x, threadIdx.x % 4)));
  show_samples("layers", Array({4, 3, 2}, cudaArrayLayered), smooth,
               READ(tex2DLayered<float>(t, x, y, threadIdx.x % 2)));
  show_samples("cube", Array({4, 4, 6}, cudaArrayCubemap),
               sampling(cudaAddressModeClamp, false, true),
               READ(texCubemap<float>(t, x - 1.7F, y - 1.91F, z - 2.03F)));
  show_samples("gather", Array({4, 4, 0}, cudaArrayTextureGather), smooth, READ([&] {
                 const float4 four = tex2Dgather<float4>(t, x, y);
                 return (&four.x)[threadIdx.x % 4];
               }()));
}

SCENARIO(texel_formats) {
  cudaTextureDesc how = sampling(cudaAddressModeClamp, false);
  const Array pairs(std::vector<signed char>{-128, -127, -5, 0, 1, 64, 100, 127},
                    cudaCreateChannelDesc<char2>(), {4, 0, 0});
  show_samples("signed", pairs, how, READ(tex1D<char2>(t, x).x));
  show_samples("missing channels", pairs, how,
               READ(tex1D<int4>(t, x).z + (10 * tex1D<int4>(t, x).w)));
  show_samples("halves", Array(texels<half>(4), cudaCreateChannelDescHalf(), {4, 0, 0}), how,
               READ(tex1D<float>(t, x)));
  how.readMode = cudaReadModeNormalizedFloat;
  show_samples("signed share", pairs, how, READ(tex1D<float2>(t, x).x + tex1D<float2>(t, x).y));
  how.filterMode = cudaFilterModeLinear;
  show_samples("pixels",
               Array(texels<unsigned char>(64), cudaCreateChannelDesc<uchar4>(), {4, 4, 0}), how,
               READ(tex2D<float4>(t, x, y).z), 2);
}

SCENARIO(textures_in_memory) {
  const OnDevice<float> buffer(texels<float>(64));
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {buffer, cudaCreateChannelDesc<float>(), 10 * sizeof(float)};
  show_samples("linear", resource, sampling(cudaAddressModeClamp, false),
               READ(tex1Dfetch<float>(t, static_cast<int>(3 * x))));
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {buffer, cudaCreateChannelDesc<float>(), 3, 4, 32};
  show_samples("pitched", resource, sampling(cudaAddressModeClamp, true),
               READ(tex2D<float>(t, x, y)));
}

SCENARIO(surfaces) {
  const Array arrays[2] = {Array({4, 3, 0}, cudaArraySurfaceLoadStore),
                           Array({4, 3, 0}, cudaArraySurfaceLoadStore)};
  cudaSurfaceObject_t surfaces[2] = {};
  for (int i = 0; i < 2; ++i) {
    const cudaResourceDesc resource = arrays[i];
    OK(cudaCreateSurfaceObject(surfaces + i, &resource));
  }
  const float corner[2] = {-7, -8};
  OK(cudaMemcpy2DToArray(arrays[0].handle(), 8, 1, corner, 4, 4, 2, cudaMemcpyHostToDevice));
  shift_surface<<<1, dim3(4, 3)>>>(surfaces[0], surfaces[1]);
  std::vector<float> got(12);
  OK(cudaMemcpy2DFromArray(got.data(), 16, arrays[1].handle(), 0, 0, 16, 3,
                           cudaMemcpyDeviceToHost));
  show("shifted", got);
  for (const cudaSurfaceObject_t surface : surfaces) OK(cudaDestroySurfaceObject(surface));
}
