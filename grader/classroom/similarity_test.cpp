#include "classroom/similarity.hpp"

#include <regex>

#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::classroom {
namespace {

struct Bitonic {
  Installation installation = Installation::beside_this_program();
  course::Course course{installation.course(), installation};
  course::Assignment lab = course.assignment("bitonic");
  Fingerprinter fingerprinter{course, lab};

  [[nodiscard]] std::string source(const std::string& folder) const {
    return read_file(installation.course() / folder / "solution.cu");
  }
  [[nodiscard]] std::vector<Match> matches(const std::vector<Work>& works) const {
    return rank_matches(works, fingerprinter, 10);
  }
};

Work work_of(const std::string& source, const std::string& team = {}) {
  return {.team = team, .files = {{"solution.cu", source}}};
}

// Renamed, with no comments, with its halves changed round, and cut off so that it cannot compile.
std::string disguised(std::string source) {
  source = std::regex_replace(source, std::regex("//.*"), "");
  source = std::regex_replace(source, std::regex(R"(\b(keys|tile|n|i|stride|size)\b)"), "my_$1");
  const std::size_t cut = source.find("\n\n", source.size() / 2);
  return source.substr(cut) + "\n/* mine */ \"\n" + source.substr(0, cut - 10);
}

}  // namespace

TEST_CASE_METHOD(Bitonic, "A disguised copy ranks first, and other work is no close copy",
                 "[classroom]") {
  const std::string tuned = source("reference/bitonic/cuda/tuned");
  const std::vector<Match> found =
      matches({work_of(source("reference/bitonic/cuda/naive")), work_of(tuned),
               work_of(source("reference/kdtree/cuda/tuned")), work_of(disguised(tuned))});
  REQUIRE_FALSE(found.empty());
  CHECK(found[0].one == 1);
  CHECK(found[0].other == 3);
  CHECK(found[0].similarity > 0.9);
  for (const Match& other : std::span(found).subspan(1)) CHECK(other.similarity < close_copy);
}

TEST_CASE_METHOD(Bitonic, "The template, and a team's own work, are no match", "[classroom]") {
  const std::string given = source("templates/bitonic/cuda");
  CHECK(matches({work_of(given), work_of(given)}).empty());
  const std::string tuned = source("reference/bitonic/cuda/tuned");
  CHECK(matches({work_of(tuned, "owls"), work_of(tuned, "owls")}).empty());
  CHECK(matches({work_of(tuned, "owls"), work_of(tuned, "larks")}).size() == 1);
}

TEST_CASE_METHOD(Bitonic, "Two copies of a reference match it, and not each other", "[classroom]") {
  const std::string tuned = source("reference/bitonic/cuda/tuned");
  std::vector<Work> works{work_of(tuned), work_of(disguised(tuned))};
  std::ranges::move(references_of(course, lab), std::back_inserter(works));
  const std::vector<Match> found = matches(works);
  REQUIRE(found.size() == 2);
  for (const Match& match : found) {
    CHECK(works[match.other].name == "reference/bitonic/cuda/tuned");
    CHECK(match.similarity >= close_copy);
  }
}

}  // namespace gpulab::classroom
