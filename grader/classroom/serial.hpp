// How the classroom's own structs are written as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "classroom/store.hpp"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(nlohmann::json& json, const std::optional<T>& value) {
    json = value ? nlohmann::json(*value) : nlohmann::json();
  }
  static void from_json(const nlohmann::json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

namespace gpulab::classroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Key, submission, assignment, secret, grader, device)

}  // namespace gpulab::classroom
