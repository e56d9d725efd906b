#pragma once

#include <cstddef>

int setup();
void teardown();
int double_all(const float* input, float* output, std::size_t n);
