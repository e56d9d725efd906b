// A calibration as JSON, and its measured times back.
#include <fmt/format.h>

#include "report/json.hpp"
#include "report/json_tree.hpp"
#include "support/errors.hpp"

namespace gpulab::report {
namespace {

Json json_of_forecast(const execution::TimeEstimate& time, std::optional<double> share = {}) {
  Json json{{"seconds", time.seconds},
            {"kernel_seconds", time.device.kernel_seconds},
            {"copy_seconds", time.device.copy_seconds}};
  if (share) json["speed_share"] = *share;
  return json;
}

Json heading_of(const std::string& gpu, double peak_flops) {
  return {{"format", 1}, {"device", {{"kind", "gpu"}, {"name", gpu}, {"peak_flops", peak_flops}}}};
}

Json json_of_lab(const grading::Calibration::Lab& lab) {
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json json{{"assignment", lab.assignment},
            {"shape", lab.shape},
            {"rank_correlation", number(lab.rank_correlation)},
            {"rank_correlation_of_all", number(lab.rank_correlation_of_all)}};
  for (const grading::Calibration::Row& row : lab.rows) {
    json["solutions"].push_back(
        {{"name", row.name},
         {"held_out", row.held_out},
         {"measured", json_of_forecast(row.measured, row.measured_share)},
         {"estimated", json_of_forecast(row.estimated, row.estimated_share)}});
  }
  return json;
}

}  // namespace

std::string to_json(const grading::Calibration& calibration) {
  Json json = heading_of(calibration.gpu.name, calibration.gpu.peak_flops);
  json["held_out"] = calibration.held_out;
  json["agreeing"] = calibration.agreeing;
  for (const grading::Calibration::Lab& lab : calibration.labs)
    json["labs"].push_back(json_of_lab(lab));
  return dump(json);
}

std::string to_json(const grading::GpuTimes& measured) {
  Json json = heading_of(measured.device, measured.peak_flops);
  for (const auto& [assignment, lab] : measured.labs) {
    Json solutions = Json::array();
    for (const auto& [name, time] : lab.solutions) {
      solutions.push_back({{"name", name}, {"measured", json_of_forecast(time)}});
    }
    json["labs"].push_back(
        {{"assignment", assignment}, {"shape", lab.shape}, {"solutions", solutions}});
  }
  return dump(json);
}

grading::GpuTimes read_gpu_times(const fs::path& file) {
  const auto refusal = [&](std::string_view why) {
    return UsageError(
        fmt::format("{} is not what `gpulab calibrate --json` writes: {}.", file.string(), why));
  };
  constexpr std::uintmax_t most_bytes = 4U << 20U;
  if (!fs::is_regular_file(file)) throw refusal("there is no such file");
  if (fs::file_size(file) > most_bytes) throw refusal("it is larger than 4 MiB");
  try {
    const nlohmann::json json = nlohmann::json::parse(read_file(file));
    grading::GpuTimes read{json.at("device").at("name"), json.at("device").at("peak_flops")};
    if (read.peak_flops < 0) throw refusal("its peak_flops is negative");
    for (const nlohmann::json& lab : json.at("labs")) {
      const std::string assignment = lab.at("assignment");
      grading::GpuTimes::Lab& timed = read.labs[assignment] = {lab.at("shape")};
      for (const nlohmann::json& solution : lab.at("solutions")) {
        const std::string name = solution.at("name");
        const nlohmann::json& time = solution.at("measured");
        timed.solutions[name] = {time.at("seconds"),
                                 {time.at("kernel_seconds"), time.at("copy_seconds")}};
        if (timed.solutions[name].seconds <= 0) {
          throw refusal(fmt::format("{}'s {} takes no time", assignment, name));
        }
      }
    }
    return read;
  } catch (const nlohmann::json::exception& error) {
    throw refusal(error.what());
  }
}

}  // namespace gpulab::report
