// Keeps host memory that was never written unwritten when it is copied to the device.
//
// The simulator does not see the host's writes. So in a debug build, new heap memory is filled with
// a pattern, and the compiler fills local variables with another. Pinned and managed memory holds
// the first pattern in every build. An upload looks for words that still hold them.
#pragma once

#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {

// It does nothing in a program that is built without AddressSanitizer.
void poison_host_allocations();

// Call this after the bytes at `source` have been copied to this place in `to`.
void mark_unwritten_upload(Runtime& state, machine::Region& to, U64 offset, Span source);

}  // namespace gpulab::cudart
