#include "execution/problem_cache.hpp"

namespace gpulab::execution {

// Whether a case may read secret data is part of the key, so that no other case is given it.
std::shared_ptr<SharedProblem> ProblemCache::get(const course::Case& test_case, plugin::Seed seed) {
  const Key key{test_case.shape.text(), test_case.has_secret_data, seed};
  if (const std::scoped_lock lock(mutex_); problems_.contains(key)) return problems_.at(key);

  auto made = std::make_shared<SharedProblem>();
  made->problem = maker_->make(test_case, seed);
  const std::scoped_lock lock(mutex_);
  weights_[key] = made->problem->weight();
  const std::size_t size_bytes = made->problem->total_bytes();
  if (size_bytes <= room_bytes_ && problems_.emplace(key, made).second) room_bytes_ -= size_bytes;
  return made;
}

std::size_t ProblemCache::weight_of(const course::Case& test_case) {
  const Key key{test_case.shape.text(), test_case.has_secret_data, public_seed};
  if (const std::scoped_lock lock(mutex_); weights_.contains(key)) return weights_.at(key);
  const std::size_t weight = maker_->make(test_case, public_seed)->weight();
  const std::scoped_lock lock(mutex_);
  return weights_[key] = weight;
}

}  // namespace gpulab::execution
