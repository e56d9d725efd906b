// Handlers that read or write memory. The first source is the address, and the others are the
// values. A read that is invalid, and is skipped, gives a poison value.
#pragma once

#include <optional>

#include "simulator/machine/observer.hpp"

namespace gpulab::machine {

// Results and values are wide if the elements have 8 bytes, else narrow. A load fills with zeros.
Handler load_handler(unsigned element_bytes, unsigned elements);
Handler store_handler(unsigned element_bytes, unsigned elements);

// A kernel's parameter, at the offset `immediate`. It has no sources.
Handler parameter_handler(unsigned element_bytes);

// The instruction's `update` computes the new value. It always has two values and a result, even if
// it uses fewer.
Handler atomic_handler(unsigned element_bytes);

// Nothing if all the bytes that the lane reads have been written.
std::optional<Origin> origin_if_undefined(const Access& access, unsigned lane);

}  // namespace gpulab::machine
