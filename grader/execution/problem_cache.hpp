// Keeps problems that have been made. A whole class is graded on the same ones, and a large problem
// takes longer to make and to check for the first time than a GPU takes to solve it.
#pragma once

#include <mutex>

#include "execution/problem_maker.hpp"

namespace gpulab::execution {

// Several threads may read a problem's inputs at once, but only one may check an answer.
struct SharedProblem {
  std::unique_ptr<plugin::Problem> problem;
  std::mutex mutex;
};

class ProblemCache {
 public:
  // It must not outlive the maker. Once it is full, it keeps nothing more.
  ProblemCache(const ProblemMaker& maker, std::size_t capacity_bytes)
      : maker_(&maker), room_bytes_(capacity_bytes) {}

  std::shared_ptr<SharedProblem> get(const course::Case& test_case, plugin::Seed seed);
  // Problem::weight(), on the public seed. It takes no room, since the problem may never be run.
  std::size_t weight_of(const course::Case& test_case);

 private:
  using Key = std::tuple<std::string, bool, plugin::Seed>;

  const ProblemMaker* maker_;
  std::mutex mutex_;  // Guards everything below.
  std::size_t room_bytes_;
  std::map<Key, std::shared_ptr<SharedProblem>> problems_;
  std::map<Key, std::size_t> weights_;
};

}  // namespace gpulab::execution
