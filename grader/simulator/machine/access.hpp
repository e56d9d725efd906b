// Handlers that read or write memory. The first source is the address, and the others are the
// values.
//
// A GPU does not notice some invalid accesses, such as one just past a buffer. The machine reports
// those to the observers and skips them, and a skipped read gives a poison value. An access that
// would fault on a GPU ends the kernel.
#pragma once

#include "simulator/machine/observer.hpp"

namespace gpulab::machine {

// Results and values are wide if the elements have 8 bytes, else narrow. A load fills with zeros.
Handler load_handler(unsigned element_bytes);
Handler store_handler(unsigned element_bytes);

// A kernel's parameter, at the offset `immediate`. It has no sources.
Handler parameter_handler(unsigned element_bytes);

// The instruction's `update` computes the new value. It always has two values and a result, even if
// it uses fewer.
Handler atomic_handler(unsigned element_bytes);

// The bytes from an address to the end of its region, for printf. Empty if there is none.
std::span<const U8> bytes_from(const Context& context, unsigned lane, U64 address);

}  // namespace gpulab::machine
