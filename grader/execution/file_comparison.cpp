#include "execution/file_comparison.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <cstring>

#include "execution/image.hpp"
#include "plugin/text.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::execution {
namespace {

using course::ExpectedFile;
using plugin::Mismatch;

// An ignored line becomes an empty one, so that the others keep their numbers.
std::string lines_that_count(const ExpectedFile& file, std::string_view text) {
  std::string kept;
  for (const std::string& line : lines_of(without_byte_order_mark(std::string(text)))) {
    const auto matches = [bare = std::string(trim(line))](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), bare.c_str(), 0) == 0;
    };
    if (std::ranges::none_of(file.ignored, matches)) kept += line;
    kept += '\n';
  }
  return kept;
}

struct Numbers {
  std::vector<double> values;
  std::string first_other_word;  // Reading stops there.
};

Numbers numbers_in(const ExpectedFile& file, std::string_view text) {
  Numbers numbers;
  for (const std::string& word : split(lines_that_count(file, text), " \t\n,;")) {
    const auto value =
        plugin::number_in<double>(std::string_view(word).substr(word.starts_with('+') ? 1 : 0));
    if (!value) return {std::move(numbers.values), word.substr(0, 40)};
    numbers.values.push_back(*value);
  }
  return numbers;
}

template <typename T>
Mismatch compare_values(const std::string& name, const std::vector<T>& actual,
                        const std::vector<T>& expected, Tolerance tolerance) {
  if (actual.size() != expected.size())
    return fmt::format("{} has {} numbers, but should have {}.", name, actual.size(),
                       expected.size());
  const plugin::Comparison<T> comparison(name, actual, expected);
  return tolerance.absolute == 0 && tolerance.relative == 0
             ? comparison.exact()
             : comparison.close(tolerance.absolute, tolerance.relative);
}

Mismatch compare_numbers(const ExpectedFile& file, std::string_view actual,
                         std::string_view expected, Tolerance tolerance) {
  const Numbers wanted = numbers_in(file, expected);
  if (!wanted.first_other_word.empty())
    throw std::invalid_argument(
        fmt::format("has \"{}\", which is not a number", wanted.first_other_word));
  const Numbers got = numbers_in(file, actual);
  if (!got.first_other_word.empty())
    return fmt::format("{} has \"{}\", which is not a number.", file.output, got.first_other_word);
  return compare_values(file.output, got.values, wanted.values, tolerance);
}

template <typename T>
Mismatch compare_binary(const ExpectedFile& file, std::string_view actual,
                        std::string_view expected, Tolerance tolerance) {
  if (expected.size() % sizeof(T) != 0)
    throw std::invalid_argument(fmt::format("is not a whole number of {} values", file.type));
  if (actual.size() != expected.size())
    return fmt::format("{} has {} bytes, but should have {}.", file.output, actual.size(),
                       expected.size());
  const auto values_of = [](std::string_view bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  };
  return compare_values(file.output, values_of(actual), values_of(expected), tolerance);
}

Mismatch compare_images(const ExpectedFile& file, std::string_view actual,
                        std::string_view expected, Tolerance tolerance) {
  const std::optional<Image> wanted = read_image(expected);
  if (!wanted) throw std::invalid_argument("is not a whole PPM or PGM image");
  std::optional<Image> got = read_image(actual);
  if (!got) return file.output + " is not a whole PPM or PGM image.";
  const auto size_of = [](const Image& image) {
    return fmt::format("{} by {} pixels with {} channel{}", image.width, image.height,
                       image.channels, image.channels == 1 ? "" : "s");
  };
  if (size_of(*got) != size_of(*wanted))
    return fmt::format("{} is {}, but should be {}.", file.output, size_of(*got), size_of(*wanted));

  for (float& value : got->samples)
    value = static_cast<float>(std::round(value * wanted->brightest / got->brightest));
  std::vector<std::size_t> wrong;
  if (!plugin::Comparison<float>(file.output, got->samples, wanted->samples, &wrong)
           .close(tolerance.absolute, tolerance.relative))
    return std::nullopt;
  const std::size_t pixel = wrong[0] / wanted->channels;
  return fmt::format(
      "in {}, channel {} of the pixel at x = {}, y = {} is {}, but should be {} ({} of {} values "
      "wrong).",
      file.output, wrong[0] % wanted->channels, pixel % wanted->width, pixel / wanted->width,
      got->samples[wrong[0]], wanted->samples[wrong[0]], wrong.size(), wanted->samples.size());
}

}  // namespace

Mismatch compare_file(const ExpectedFile& file, std::string_view actual, std::string_view expected,
                      Tolerance tolerance) {
  switch (file.form) {
    case ExpectedFile::Form::text:
      return plugin::compare_text(file.output, actual.empty() ? "" : lines_that_count(file, actual),
                                  lines_that_count(file, expected), tolerance.absolute,
                                  tolerance.relative);
    case ExpectedFile::Form::numbers:
      return compare_numbers(file, actual, expected, tolerance);
    case ExpectedFile::Form::image:
      return compare_images(file, actual, expected, tolerance);
    default:
      const std::map<std::string, decltype(&compare_numbers)> by_type{
          {"float", compare_binary<float>},          {"double", compare_binary<double>},
          {"size", compare_binary<std::size_t>},     {"int8", compare_binary<std::int8_t>},
          {"uint8", compare_binary<std::uint8_t>},   {"int16", compare_binary<std::int16_t>},
          {"uint16", compare_binary<std::uint16_t>}, {"int32", compare_binary<std::int32_t>},
          {"uint32", compare_binary<std::uint32_t>}, {"int64", compare_binary<std::int64_t>},
          {"uint64", compare_binary<std::uint64_t>}};
      return by_type.at(file.type)(file, actual, expected, tolerance);
  }
}

}  // namespace gpulab::execution
