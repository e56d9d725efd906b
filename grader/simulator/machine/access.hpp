// Handlers that read or write memory. The first source is the address, and the others are the
// values.
//
// A GPU does not notice some invalid accesses, such as one just past a buffer. The machine reports
// those to the observers and skips them, and a skipped read gives a poison value. An access that
// would fault on a GPU ends the kernel.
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

// These three are for handlers that do not simply load or store registers.
void find_addresses(const Instruction& instruction, const Context& context, Row<U64>& addresses);
// Tells the observers, and calls `work`, for each region that `lanes` touch. An invalid access is
// reported and left out.
void for_each_access(const Instruction& instruction, const Context& context, Act act,
                     U32 size_bytes, const Row<U64>& addresses, Mask lanes,
                     const std::function<void(const Access&)>& work);
// Nothing if all the bytes that the lane reads have been written.
std::optional<Origin> origin_if_undefined(const Access& access, unsigned lane);

// The bytes from an address to the end of its region, for printf. Empty if there is none.
std::span<const U8> bytes_from(const Context& context, unsigned lane, U64 address);

}  // namespace gpulab::machine
