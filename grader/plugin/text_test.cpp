#include "plugin/text.hpp"

#include "testing/catch.hpp"

namespace gpulab::plugin {

TEST_CASE("Text is compared by words, whatever its spaces and line ends", "[compare]") {
  CHECK_FALSE(compare_text("out", "1  2 \r\n\r\n\t3", "1 2\n3\n"));
  CHECK(compare_text("out", "1 2 3\n", "1 2\n3\n") ==
        R"(line 1 of out is "1 2 3", but should be "1 2".)");
  CHECK(compare_text("out", "\n1 2\n", "1 2\n3\n") ==
        R"(out ends too soon: its next line should be "3".)");
  CHECK(compare_text("out", "1\n\nDone\n", "1\n") == R"(line 3 of out, "Done", is one too many.)");
  CHECK(compare_text("out", "1.0", "1"));
}

TEST_CASE("A number in a text may be within the tolerance, but never a NaN", "[compare]") {
  CHECK_FALSE(compare_text("out", "sum 1.0005e2", "sum 100", 0, 1e-3));
  CHECK(compare_text("out", "sum 100.2", "sum 100", 0, 1e-3));
  CHECK(compare_text("out", "Sum 100", "sum 100", 0, 1e-3));
  CHECK(compare_text("out", "nan", "1", 1e30, 0));
  CHECK(compare_text("out", "1x", "1", 1e30, 0));
}

}  // namespace gpulab::plugin
