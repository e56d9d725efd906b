// Handlers that touch memory. The first source is the address, and the others are the values.
//
// An access that a GPU would let pass, such as one just past a buffer, is told to the observers and
// left out: a read gives poison. One that a GPU would fault on ends the kernel.
#pragma once

#include "simulator/machine/observer.hpp"

namespace gpulab::machine {

// Results and values are wide if the elements have 8 bytes, else narrow. A load fills with zeros.
Handler load_handler(unsigned element_bytes);
Handler store_handler(unsigned element_bytes);

// A kernel's parameter, at the offset `immediate`. It has no sources.
Handler parameter_handler(unsigned element_bytes);

// The instruction's `update` does the work. It has two values and a result, needed or not.
Handler atomic_handler(unsigned element_bytes);

// The bytes from an address to the end of its region, for printf. Empty if there is none.
std::span<const U8> bytes_from(const Context& context, unsigned lane, U64 address);

}  // namespace gpulab::machine
