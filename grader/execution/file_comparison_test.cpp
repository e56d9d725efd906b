#include "execution/file_comparison.hpp"

#include <fmt/format.h>

#include <random>

#include "execution/image.hpp"
#include "testing/catch.hpp"

namespace gpulab::execution {
namespace {

using FileForm = course::ExpectedFile::Form;

std::string verdict_on_file(FileForm form, const std::string& actual, const std::string& expected,
                            Tolerance tolerance = {}) {
  return compare_file({"out", "expected", form, "float", {"time: *"}}, actual, expected, tolerance)
      .value_or("right");
}

}  // namespace

TEST_CASE("How a text file was saved does not change its comparison", "[files]") {
  const std::string saved =
      GENERATE("a 1\nb 2\n", "a 1\r\nb 2\r\n", "a 1\rb 2\r", "a 1\nb 2", "a 1  \nb 2\t\n\n",
               "\xEF\xBB\xBF"
               "a 1\nb 2\n",
               "a 1\ntime: 3 ms\nb 2\n");
  CHECK(verdict_on_file(FileForm::text, "a 1\nb 2\n", saved) == "right");
  CHECK(verdict_on_file(FileForm::text, saved, "a 1\nb 2\n") == "right");
  CHECK_THAT(verdict_on_file(FileForm::text, "a 1\nb 3\n", saved), testing::says("line 2 of out"));
}

TEST_CASE("Numbers are compared by value, in any layout", "[files]") {
  using testing::says;
  CHECK(verdict_on_file(FileForm::numbers, "2\n1.50, +3e0", "2 1.5 3\r\n") == "right");
  CHECK(verdict_on_file(FileForm::numbers, "1.004", "1", {.absolute = 0.005}) == "right");
  CHECK_THAT(verdict_on_file(FileForm::numbers, "1.006", "1", {.absolute = 0.005}),
             says("out[0] is 1.006"));
  CHECK_THAT(verdict_on_file(FileForm::numbers, "nan", "1", {.absolute = 1e9}),
             says("should be 1"));
  CHECK_THAT(verdict_on_file(FileForm::numbers, "1 2", "1"),
             says("has 2 numbers, but should have 1"));
  CHECK_THAT(verdict_on_file(FileForm::numbers, "1 oops", "1"),
             says("\"oops\", which is not a number"));
  CHECK_THROWS_AS(verdict_on_file(FileForm::numbers, "1", "one"), std::invalid_argument);

  const std::string one("\0\0\x80\x3F", 4);
  CHECK(verdict_on_file(FileForm::binary, std::string("\1\0\x80\x3F", 4), one,
                        {.relative = 1e-6}) == "right");
  CHECK_THAT(verdict_on_file(FileForm::binary, std::string(4, '\0'), one),
             says("out[0] is 0, but should be 1"));
  CHECK_THAT(verdict_on_file(FileForm::binary, one + "x", one), says("has 5 bytes"));
}

TEST_CASE("Images are compared pixel by pixel, in text or binary", "[files]") {
  using testing::says;
  const std::string expected = "P5\n# A remark\n2 2\n255\n\x0A\x0D\x1E\xFF";
  CHECK(verdict_on_file(FileForm::image, "P2\r\n2 2\r\n255\r\n10 13 30 255", expected) == "right");
  CHECK(verdict_on_file(FileForm::image, "P2 2 2 510 20 26 60 510", expected) == "right");
  CHECK(verdict_on_file(FileForm::image, "P2 2 2 255 10 13 32 255", expected, {.absolute = 2}) ==
        "right");
  CHECK_THAT(verdict_on_file(FileForm::image, "P2 2 2 255 10 13 33 255", expected, {.absolute = 2}),
             says("x = 0, y = 1 is 33, but should be 30"));
  CHECK_THAT(verdict_on_file(FileForm::image, "P2 4 1 255 10 13 30 255", expected),
             says("is 4 by 1 pixels"));
  CHECK_THAT(verdict_on_file(FileForm::image, "P6 40000 40000 255 x", expected),
             says("not a whole PPM"));
}

TEST_CASE("A damaged image is read whole or not at all", "[files]") {
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes =
        fmt::format("P{}\n3 2\n255\n1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8 9\n", 1 + (random() % 7));
    for (unsigned changes = random() % 4; changes > 0; --changes)
      bytes[random() % bytes.size()] = "0919 \n#-P\xFF"[random() % 10];
    bytes.resize(bytes.size() - (random() % 2 * (random() % bytes.size())));
    const std::optional<Image> image = read_image(bytes);
    if (image) REQUIRE(image->samples.size() == image->width * image->height * image->channels);
    refused += image ? 0 : 1;
  }
  CHECK(refused > 300);
  CHECK(refused < 2700);
}

}  // namespace gpulab::execution
