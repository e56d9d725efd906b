#include "support/display.hpp"

#include "support/hash.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab {

TEST_CASE("Printable text keeps every language and loses every control code", "[support]") {
  CHECK(printable("Привет\t世界\r\n") == "Привет\t世界\n");
  CHECK(printable("\033[2J\a\r.") == "\uFFFD[2J\uFFFD\uFFFD.");
  CHECK(printable("\u009B2J") == "\uFFFD2J");
  CHECK(printable("// \xCF\xF0 ok") == "// \uFFFD\uFFFD ok");
}

TEST_CASE("An excerpt says how much it left out", "[support]") {
  CHECK(excerpt("a\nb\nc\nd\n\n", 2) == "a\nb\n… and 2 more lines");
  CHECK(excerpt(std::string(100000, 'x'), 2).size() < 300);
  CHECK(excerpt(" \n", 2).empty());
}

TEST_CASE("A quoted word reaches a command unchanged", "[support]") {
  const std::string word =
      GENERATE("plain", "", "two words", "it's $(echo no) `x` \\ \"*\"", "новая папка");
  CHECK(testing::shell("printf '[%s]' " + shell_quote(word)).output == "[" + word + "]");
}

TEST_CASE("A derived number depends on both the secret and the purpose", "[support]") {
  CHECK(digest("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::uint64_t number = derive_number("secret", "case");
  CHECK(derive_number("secret", "case") == number);
  CHECK(derive_number("secret2", "case") != number);
  CHECK(derive_number("secret", "case2") != number);
}

}  // namespace gpulab
