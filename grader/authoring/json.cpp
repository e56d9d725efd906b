#include "authoring/json.hpp"

#include <fmt/format.h>

#include "model/json.hpp"
#include "support/errors.hpp"

namespace gpulab::authoring {
namespace {

Json json_of_time(const execution::TimeEstimate& time, std::optional<double> share = {}) {
  Json json{{"seconds", time.seconds},
            {"kernel_seconds", time.device.kernel_seconds},
            {"copy_seconds", time.device.copy_seconds}};
  if (share) json["scoring::speed_share"] = *share;
  return json;
}

Json heading_of(const std::string& gpu, double peak_flops) {
  return {{"format", 1}, {"device", {{"kind", "gpu"}, {"name", gpu}, {"peak_flops", peak_flops}}}};
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json json_of_row(const Benchmark::Row& row) {
  const auto& device = row.device_time;
  return {{"name", row.name},
          {"seconds", encode(row.seconds)},
          {"kernel_seconds", device ? Json(device->kernel_seconds) : Json()},
          {"copy_seconds", device ? Json(device->copy_seconds) : Json()},
          {"speed_up", row.speed_up},
          {"lines_changed", or_null(row.lines_changed)},
          {"common_seconds", or_null(row.common_seconds)}};
}

Json json_of_lab(const Calibration::Lab& lab) {
  Json json{{"assignment", lab.assignment},
            {"shape", lab.shape},
            {"rank_correlation", or_null(lab.rank_correlation)},
            {"rank_correlation_of_all", or_null(lab.rank_correlation_of_all)}};
  for (const Calibration::Row& row : lab.rows) {
    json["solutions"].push_back({{"name", row.name},
                                 {"held_out", row.held_out},
                                 {"measured", json_of_time(row.measured, row.measured_share)},
                                 {"estimated", json_of_time(row.estimated, row.estimated_share)}});
  }
  return json;
}

}  // namespace

std::string to_json(const std::map<std::string, std::vector<VerifyCheck>>& by_assignment) {
  Json all = Json::array();
  for (const auto& [assignment, checks] : by_assignment) {
    for (const VerifyCheck& check : checks) {
      all.push_back({{"assignment", assignment},
                     {"subject", check.subject},
                     {"summary", check.summary},
                     {"skipped", or_null(check.skipped)},
                     {"complaints", check.complaints}});
    }
  }
  return dump({{"format", 1}, {"checks", all}});
}

std::string to_json(const std::vector<Benchmark>& benchmarks) {
  Json all = Json::array();
  for (const Benchmark& benchmark : benchmarks) {
    Json rows = Json::array();
    std::ranges::transform(benchmark.rows, std::back_inserter(rows), json_of_row);
    all.push_back({{"assignment", benchmark.assignment},
                   {"backend", benchmark.backend},
                   {"device", encode(benchmark.device)},
                   {"compiler", benchmark.compiler},
                   {"shape", benchmark.shape},
                   {"rounds", benchmark.rounds},
                   {"work", encode(benchmark.work)},
                   {"limit_seconds", or_null(benchmark.limit_seconds())},
                   {"programs", rows},
                   {"sizes", encode(benchmark.sizes)},
                   {"scaling", encode(benchmark.scaling)},
                   {"common_shape", benchmark.common_shape}});
  }
  return dump({{"format", 1}, {"benchmarks", all}});
}

std::string to_json(const Calibration& calibration) {
  Json json = heading_of(calibration.gpu.name, calibration.gpu.peak_flops);
  json["held_out"] = calibration.held_out;
  json["agreeing"] = calibration.agreeing;
  for (const Calibration::Lab& lab : calibration.labs) json["labs"].push_back(json_of_lab(lab));
  return dump(json);
}

std::string to_json(const GpuTimes& measured) {
  Json json = heading_of(measured.device, measured.peak_flops);
  for (const auto& [assignment, lab] : measured.labs) {
    Json solutions = Json::array();
    for (const auto& [name, time] : lab.solutions) {
      solutions.push_back({{"name", name}, {"measured", json_of_time(time)}});
    }
    json["labs"].push_back(
        {{"assignment", assignment}, {"shape", lab.shape}, {"solutions", solutions}});
  }
  return dump(json);
}

GpuTimes read_gpu_times(const fs::path& file) {
  const auto refusal = [&](std::string_view why) {
    return UsageError(
        fmt::format("{} is not what `gpulab calibrate --json` writes: {}.", file.string(), why));
  };
  constexpr std::uintmax_t most_bytes = 4U << 20U;
  if (!fs::is_regular_file(file)) throw refusal("there is no such file");
  if (fs::file_size(file) > most_bytes) throw refusal("it is larger than 4 MiB");
  try {
    const nlohmann::json json = nlohmann::json::parse(read_file(file));
    GpuTimes read{json.at("device").at("name"), json.at("device").at("peak_flops")};
    if (read.peak_flops < 0) throw refusal("its peak_flops is negative");
    for (const nlohmann::json& lab : json.at("labs")) {
      const std::string assignment = lab.at("assignment");
      GpuTimes::Lab& timed = read.labs[assignment] = {lab.at("shape")};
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

}  // namespace gpulab::authoring
