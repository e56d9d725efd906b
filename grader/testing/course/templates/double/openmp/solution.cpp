#include "double.hpp"

int setup() { return 0; }

void teardown() {}

int double_all(const float* /*input*/, float* /*output*/, std::size_t /*n*/) { return 0; }
