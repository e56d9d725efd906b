// How the preloaded libraries learn what the grader asks of them.
#pragma once

#include "protocol/channel.hpp"
#include "protocol/driver.hpp"
#include "protocol/trace.hpp"

namespace gpulab::protocol {

inline Plan read_plan() { return decode<Plan>(read_from(plan_descriptor)).value_or(Plan{}); }

}  // namespace gpulab::protocol
