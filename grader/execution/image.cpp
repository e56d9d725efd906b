#include "execution/image.hpp"

#include <netpbm/pam.h>

#include <csetjmp>
#include <memory>
#include <mutex>
#include <string>

namespace gpulab::execution {
namespace {

// libnetpbm reports an error by a jump, to a place that all threads share. So `step` must make no
// object that has a destructor.
template <typename Step>
bool succeeds(const Step& step) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::jmp_buf on_error;
  pm_setusererrormsgfn([](const char* /*message*/) {});
  pm_setjmpbuf(&on_error);
  if (setjmp(on_error) != 0) return false;
  step();
  return true;
}

}  // namespace

std::optional<Image> read_image(std::string_view bytes) {
  // The library wants white space after the last number of an image that is text.
  const bool is_text = bytes.starts_with("P2") || bytes.starts_with("P3");
  std::string copy = std::string(bytes) + (is_text ? "\n" : "");
  const std::unique_ptr<FILE, int (*)(FILE*)> file(::fmemopen(copy.data(), copy.size(), "rb"),
                                                   std::fclose);
  pam header{};
  if (!file || !succeeds([&] { pnm_readpaminit(file.get(), &header, sizeof header); }))
    return std::nullopt;

  Image image{static_cast<std::size_t>(header.width), static_cast<std::size_t>(header.height),
              header.depth, static_cast<double>(header.maxval)};
  // A sample takes at least one bit, so a header that promises more is not believed.
  const double samples = static_cast<double>(header.width) * header.height * header.depth;
  if (samples == 0 || samples > 8 * static_cast<double>(bytes.size())) return std::nullopt;
  std::vector<sample> row(image.width * image.channels);
  std::vector<tuple> pixels(image.width);
  for (std::size_t x = 0; x < image.width; ++x) pixels[x] = &row[x * image.channels];
  for (std::size_t y = 0; y < image.height; ++y) {
    if (!succeeds([&] { pnm_readpamrow(&header, pixels.data()); })) return std::nullopt;
    for (const sample value : row) image.samples.push_back(static_cast<float>(value));
  }
  return image;
}

}  // namespace gpulab::execution
