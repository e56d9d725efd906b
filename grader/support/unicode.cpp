#include "support/unicode.hpp"

#include <unicode/dtfmtsym.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <map>
#include <span>

#include "support/text.hpp"

namespace gpulab {
namespace {

// Null if there is no byte-order mark.
const char* encoding_of(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), nullptr,
                                     &status);
}

// In one letter case, and with an accent joined to its letter.
std::string folded(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string bytes;
  return icu::Normalizer2::getNFKCCasefoldInstance(status)
      ->normalize(text, status)
      .toUTF8String(bytes);
}

// One language's words for dates, each with its month's number. A weekday has 0.
using DateWords = std::map<std::string, int>;

DateWords date_words_of(const icu::Locale& language) {
  using Symbols = icu::DateFormatSymbols;
  UErrorCode status = U_ZERO_ERROR;
  const Symbols symbols(language, status);
  DateWords words;
  if (status > U_ZERO_ERROR) return words;
  std::int32_t count = 0;
  const icu::UnicodeString* names = symbols.getWeekdays(count);
  for (const icu::UnicodeString& name : std::span(names, static_cast<std::size_t>(count))) {
    for (const std::string& word : split(folded(name), " -")) words[word] = 0;
  }
  // Many languages have one form of a month's name for a date, and another for the name alone.
  for (const auto form : {Symbols::FORMAT, Symbols::STANDALONE}) {
    names = symbols.getMonths(count, form, Symbols::WIDE);
    int month = 0;
    for (const icu::UnicodeString& name : std::span(names, static_cast<std::size_t>(count)))
      words[folded(name)] = ++month;
  }
  return words;
}

std::vector<DateWords> date_words_of_all_languages() {
  std::int32_t count = 0;
  const icu::Locale* first = icu::Locale::getAvailableLocales(count);
  std::vector<DateWords> all;
  for (const icu::Locale& locale : std::span(first, static_cast<std::size_t>(count))) {
    if (*locale.getCountry() == '\0') all.push_back(date_words_of(locale));
  }
  return all;
}

}  // namespace

std::set<int> months_in_any_language(const std::vector<std::string>& words) {
  static const std::vector<DateWords> languages = date_words_of_all_languages();
  constexpr int longest_joining_word = 3;  // "de", "um", "las"
  std::set<int> months;
  for (const DateWords& language : languages) {
    int month = 0;
    const bool has_all = std::ranges::all_of(words, [&](const std::string& word) {
      const auto text = icu::UnicodeString::fromUTF8(word);
      const auto found = language.find(folded(text));
      if (found == language.end()) return text.length() <= longest_joining_word;
      month = std::max(month, found->second);
      return true;
    });
    if (has_all && month != 0) months.insert(month);
  }
  return months;
}

bool has_byte_order_mark(std::string_view bytes) { return encoding_of(bytes) != nullptr; }

std::string without_byte_order_mark(std::string bytes) {
  const char* encoding = encoding_of(bytes);
  if (encoding == nullptr) return bytes;
  std::string text;
  icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), encoding)
      .tempSubString(1)
      .toUTF8String(text);
  return text;
}

}  // namespace gpulab
