// For the preloaded libraries: the real function that a wrapper of the same name stands in for.
#pragma once

#include <dlfcn.h>

namespace gpulab {

template <typename Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace gpulab

// The same for a function that is declared. It is looked up once.
#define REAL(name)                                                     \
  ([] {                                                                \
    static auto* const function = gpulab::real<decltype(name)>(#name); \
    return function;                                                   \
  }())
