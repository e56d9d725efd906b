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

// `words` are the words of one date: a month's full name, and perhaps a weekday and words like
// "de". Returns the number, from 1, of the month that they name in each language that has all of
// them.
std::set<int> months_in_any_language(const std::vector<std::string>& words);

}  // namespace gpulab
