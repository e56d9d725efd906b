// Text as other systems and languages write it, through ICU.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace gpulab {

bool has_byte_order_mark(std::string_view bytes);

// Text that starts with a byte-order mark comes back as UTF-8 without it. Anything else comes back
// as it is: no encoding is guessed.
std::string without_byte_order_mark(std::string bytes);

// The words are those of one date: a month's full name, and perhaps a weekday's and words like
// "de". Returns the month, from 1, that they name in each language that has them all.
std::set<int> months_in_any_language(const std::vector<std::string>& words);

}  // namespace gpulab
