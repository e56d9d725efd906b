// The two 16-bit formats, f16 and bf16, to and from double.
#pragma once

#include "simulator/machine/lanes.hpp"

namespace gpulab::machine {

double from_half(U32 bits, bool is_bfloat);
U32 to_half(double value, bool is_bfloat);  // In the present rounding mode.
U32 without_subnormal(U32 bits, bool is_bfloat);

}  // namespace gpulab::machine
