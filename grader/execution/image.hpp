// Reads PPM, PGM and PBM images, with libnetpbm.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace gpulab::execution {

struct Image {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 0;
  double brightest = 0;        // The largest value that a sample may have.
  std::vector<float> samples;  // Row after row, with each pixel's channels together.
};

// Nothing if the bytes are not one whole image.
std::optional<Image> read_image(std::string_view bytes);

}  // namespace gpulab::execution
