// The kinds of device, and what grading needs to know about each.
//
// Code outside `execution` asks for one of these traits, and not for the kind.
#pragma once

#include "support/enum_names.hpp"

namespace gpulab::course {

enum class DeviceKind : std::uint8_t { gpu, cpu, simulator };
constexpr auto names_of(DeviceKind /*tag*/) { return std::array{"gpu", "cpu", "simulator"}; }

struct DeviceTraits {
  // Calls on it can be timed. Otherwise their time is estimated from instruction counts.
  bool has_clock = true;
  // Kernels are limited by a number of instructions, so large test cases may be too much for it.
  bool has_instruction_budget = false;
  // Its speed depends on the host's cores, and on what else uses them.
  bool uses_host_cores = false;
  // It works apart from the host, and other users' jobs may share it.
  bool is_separate = false;
};

constexpr DeviceTraits traits_of(DeviceKind kind) {
  constexpr std::array all{DeviceTraits{.is_separate = true}, DeviceTraits{.uses_host_cores = true},
                           DeviceTraits{.has_clock = false, .has_instruction_budget = true}};
  return all.at(static_cast<std::size_t>(kind));
}

}  // namespace gpulab::course
