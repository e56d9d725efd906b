#include "course/gpu.hpp"

#include <fmt/format.h>
#include <tinyxml2.h>

namespace gpulab::course {

GpuProfile load_gpu(const fs::path& file, const std::optional<GpuProfile>& usual) {
  std::string names = "format name peak-flops";
  for (const GpuFigure& figure : gpu_figures) names += fmt::format(" {}", figure.name);
  const Element root = Element::load(file, "gpu");
  (void)root.allow(names).choice("format", "1");
  GpuProfile gpu{.name = root.text("name"), .peak_flops = root.number("peak-flops", {0, 1e30})};
  for (const GpuFigure& figure : gpu_figures) {
    gpu.*figure.value = root.number(
        figure.name, figure.range,
        usual && !figure.is_required ? std::optional(*usual.*figure.value) : std::nullopt);
  }
  return gpu;
}

std::string to_xml(const GpuProfile& gpu) {
  tinyxml2::XMLPrinter name;
  name.OpenElement("gpu");
  name.PushAttribute("format", 1);
  name.PushAttribute("name", gpu.name.c_str());
  // The printer would put all the figures on one line.
  std::string text = fmt::format(R"({} peak-flops="{:.4g}")", name.CStr(), gpu.peak_flops);
  for (const GpuFigure& figure : gpu_figures) {
    text += fmt::format("\n     {}=\"{:.4g}\"", figure.name, gpu.*figure.value);
  }
  return text + "/>\n";
}

}  // namespace gpulab::course
