// The two parts from which a race between streams is judged, against plain models of them.
#include <random>
#include <set>

#include "simulator/checkers/footprint.hpp"
#include "simulator/cudart/vector_clock.hpp"
#include "testing/catch.hpp"

namespace gpulab::cudart {

TEST_CASE("A stream's clock covers exactly the work that the stream has waited for",
          "[simulator]") {
  const unsigned seed = GENERATE(range(0U, 20U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  struct ModelStream {
    VectorClock clock;
    std::set<U64> waited_for;
  };
  std::array<ModelStream, 4> streams;
  std::vector<Timeline> timeline_of{Timeline::host};  // By operation. They are numbered from 1.
  for (int step = 0; step < 100; ++step) {
    const auto index = static_cast<U32>(random() % streams.size());
    ModelStream& stream = streams[index];
    const auto choice = random() % 20;
    if (choice == 0) {
      stream.clock.add_all_up_to(timeline_of.size() - 1);
      for (U64 number = 1; number < timeline_of.size(); ++number) stream.waited_for.insert(number);
    } else if (choice < 6) {
      const ModelStream& other = streams[(index + 1 + (random() % 3)) % streams.size()];
      stream.clock.join(other.clock);
      stream.waited_for.insert(other.waited_for.begin(), other.waited_for.end());
    } else {
      stream.clock.add(Timeline{index + 1}, timeline_of.size());
      stream.waited_for.insert(timeline_of.size());
      timeline_of.push_back(Timeline{index + 1});
    }
    std::set<U64> covered;
    for (U64 number = 1; number < timeline_of.size(); ++number) {
      if (stream.clock.covers(timeline_of[number], number)) covered.insert(number);
    }
    REQUIRE(covered == stream.waited_for);
  }
}

TEST_CASE("Two footprints conflict only on a byte that both touch and one writes", "[simulator]") {
  using checkers::Footprint;
  using checkers::Touch;
  const unsigned seed = GENERATE(range(0U, 200U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  std::array<Footprint, 2> footprints;
  std::array<std::map<U64, bool>, 2> is_written;  // By the address of each byte that is touched.
  for (std::size_t access = 0; access < 12; ++access) {
    const U64 start = 7000 + (random() % 2400);  // Some cross the end of a page.
    const U64 size = 1 + (random() % 90);
    const bool writes = random() % 3 == 0;
    footprints[access % 2].add(start, size, writes ? Touch::write : Touch::read);
    for (U64 byte = start; byte < start + size; ++byte) is_written[access % 2][byte] |= writes;
  }
  std::set<U64> conflicts;
  for (const auto& [byte, written] : is_written[0]) {
    if (is_written[1].contains(byte) && (written || is_written[1][byte])) conflicts.insert(byte);
  }
  const auto found = footprints[0].conflict_with(footprints[1]);
  CHECK((found ? conflicts.contains(found->address) : conflicts.empty()));
}

}  // namespace gpulab::cudart
