// The instructor's page: the review queue, and how the class did.
#pragma once

#include "classroom/changes.hpp"

namespace gpulab::classroom {

// What the page needs of the results, so that they need not all be in memory.
struct Overview {
  struct Rate {
    course::Case test_case;
    std::string group_title;
    std::size_t passed = 0;
    std::size_t run = 0;
  };
  struct Timing {
    std::size_t row = 0;
    double seconds = 0;
    double over_handout = 0;
  };

  std::map<std::string, std::size_t> findings;  // How many students have each code.
  std::vector<Rate> cases;
  std::map<std::string, std::vector<Timing>> timings;  // By back end and device.

  void add(std::size_t row, const model::Result& result);
};

// The firm scores, as percentages.
struct ScoreSpread {
  std::array<std::size_t, 10> bins{};  // From 0 to 10%, and so on.
  std::string summary;                 // Empty if nobody has a score.
};
ScoreSpread spread_of(const std::vector<const Row*>& rows);

std::string to_class_page(const ClassMarks& class_marks, const Overview& overview,
                          const std::vector<Change>& changes);

}  // namespace gpulab::classroom
