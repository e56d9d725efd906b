#include <random>

#include "bitonic/key_files.hpp"
#include "classroom/platforms.hpp"
#include "lab_files.hpp"
#include "simulator/ptx/fatbinary.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "targets.hpp"
#include "testing/catch.hpp"

namespace gpulab::fuzz {
namespace {

// A few of the slips that a file can suffer: a byte changed, a stretch lost, or one repeated
// elsewhere.
std::string damaged(std::string bytes, std::mt19937& random) {
  for (auto slips = 1 + (random() % 3); slips > 0 && !bytes.empty(); --slips) {
    const std::size_t at = random() % bytes.size();
    const std::size_t length = 1 + (random() % 12);
    switch (random() % 4) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes[at] = bytes[random() % bytes.size()];
        break;
      case 2:
        bytes.erase(at, length);
        break;
      default:
        bytes.insert(random() % bytes.size(), bytes.substr(at, length));
    }
  }
  return bytes;
}

bool accepts(const std::string& name, const std::string& bytes) {
  return std::ranges::find(targets(), name, &Target::name)->accepts(bytes);
}

}  // namespace

TEST_CASE("Each parser takes damaged input or refuses it in its stated way", "[fuzz]") {
  for (const Target& target : targets()) {
    std::mt19937 random(1);
    std::array<int, 2> verdicts{};
    for (const std::string& seed : target.seeds) {
      CAPTURE(target.name, seed);
      REQUIRE(target.accepts(seed));
      for (int round = 0; round < 3000; ++round) {
        const std::string bytes = damaged(seed, random);
        INFO(to_base64(std::as_bytes(std::span(bytes))));
        ++verdicts.at(target.accepts(bytes) ? 1 : 0);
      }
    }
    CAPTURE(target.name);
    CHECK(std::ranges::min(verdicts) > 50);
  }
}

TEST_CASE("PTX that is nested without end is refused, and overflows no stack", "[fuzz]") {
  const auto repeated = [](const std::string& piece) {
    return replace_all(std::string(200000, '?'), "?", piece);
  };
  const std::string piece = GENERATE("{", "(", "[", "a|");
  CHECK_FALSE(accepts("ptx", ".global .attribute " + repeated(piece)));
  CHECK_FALSE(accepts("ptx", ".global .u8 x = " + repeated("a(") + ";"));
}

TEST_CASE("A fatbinary gives its PTX, unless an entry has no length or runs past the end",
          "[fuzz]") {
  const std::string whole = fatbinary_of("text");
  CHECK(ptx::oldest_ptx(whole) == "text");
  CHECK_FALSE(accepts("fatbinary", std::string(whole).replace(20, 12, 12, '\0')));
  CHECK_FALSE(accepts("fatbinary", std::string(whole).replace(24, 8, 8, '\xFF')));
}

TEST_CASE("A download's names give back whose each file is, whatever it is called", "[fuzz]") {
  std::mt19937 random(2);
  const std::vector<std::string> pieces{"a", "_",    "7",   " ", "-",  ".",
                                        "é", "LATE", "(1)", "=", "<b>"};
  for (int round = 0; round < 200; ++round) {
    std::string file;
    for (auto count = random() % 8; count > 0; --count) file += pieces[random() % pieces.size()];
    file += ".cu";
    for (const std::string start :
         {"inventedada_4411_90210_", "Ada Invented_4411_assignsubmission_file_",
          "Lab_4411_attempt_2027-03-01-10-00-00_"}) {
      CAPTURE(start, file);
      const auto entries = classroom::read_download({fs::path("/nonexistent") / (start + file)}, {})
                               .value_or(classroom::Intake{})
                               .entries;
      REQUIRE(entries.size() == 1);
      CHECK(entries[0].id == "4411");
      CHECK(entries[0].parts.at(0).first == file);
    }
  }
}

TEST_CASE("A dataset past its limit is refused unread", "[fuzz]") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "huge.txt";
  write_file(file, "1\n");
  fs::resize_file(file, (1U << 30U) + 1);
  CHECK_THROWS_WITH(lab::read_keys(file), testing::says("1 GiB"));
  CHECK_THROWS_WITH(lab::read_rows(file, {"x"}), testing::says("1 GiB"));
}

}  // namespace gpulab::fuzz
