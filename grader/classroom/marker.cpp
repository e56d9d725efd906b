#include "classroom/marker.hpp"

#include <fmt/format.h>

#include "grading/candidate.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::classroom {
namespace {

struct Waiting {
  const Key* key;
  std::unique_ptr<grading::Candidate> candidate;
};
using Entrants = std::vector<Waiting>;

class Marker {
 public:
  Marker(const execution::LabBuilders& builders, const Store& store, const std::vector<Key>& keys,
         const grading::Options& options)
      : builders_(&builders),
        store_(&store),
        keys_(&keys),
        options_(&options),
        jobs_(builders.host().jobs),
        tally_(keys.size(), builders.host().progress) {}

  void run() {
    tally_.set(0);
    while (next_ < keys_->size()) {
      parallel_for(jobs_, jobs_, [&](std::size_t) { check_until_wave_is_full(); });
      while (!waiting_.empty()) time_heats(next_heats());
    }
  }

 private:
  // The rigs for one of the host's devices.
  execution::LabBuilders& station(std::size_t number) {
    const std::scoped_lock lock(mutex_);
    execution::HostContext host = builders_->host().for_one_of(keys_->size());
    host.device_number = number;
    return stations_.try_emplace(number, host, builders_->course(), builders_->assignment())
        .first->second;
  }

  std::size_t device_count(const course::Backend* backend, const grading::Options& options) try {
    if (backend == nullptr) return 1;
    return std::max<std::size_t>(
        station(0).for_backend(*backend, options.device).toolchain().devices().size(), 1);
  } catch (const GraderError&) {
    return 1;  // The grading will say why.
  }

  const Key* take_next() {
    const std::scoped_lock lock(mutex_);
    std::size_t waiting = 0;
    for (const auto& [builder, candidates] : waiting_) waiting += candidates.size();
    const std::size_t wave = std::max<std::size_t>(2UL * jobs_, stations_.size() * heat_size());
    return next_ < keys_->size() && waiting < wave ? &(*keys_)[next_++] : nullptr;
  }

  void check_until_wave_is_full() try {
    while (const Key* key = take_next()) {
      submission::Submission submission = store_->submission(key->submission);
      const course::Backend* backend = backend_for(*builders_, submission, *options_);
      const grading::Options options = options_for(backend, *options_);
      execution::LabBuilders& builders = station(turns_++ % device_count(backend, options));
      Waiting one{key,
                  std::make_unique<grading::Candidate>(builders, std::move(submission), options)};
      if (const grading::Exam* exam = one.candidate->waiting()) {
        const std::scoped_lock lock(mutex_);
        waiting_[&exam->builder].push_back(std::move(one));
      } else {
        finish(one);
      }
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    next_ = keys_->size();
    throw;
  }

  void finish(const Waiting& one) {
    store_->save(*one.key, one.candidate->finish(), options_->seeds);
    const std::scoped_lock lock(mutex_);
    tally_.set(++done_);
  }

  // Every entrant is a process with the timed case's arrays, so a small host gets fewer.
  [[nodiscard]] std::size_t heat_size() const {
    return std::min<std::size_t>(grading::most_heat_entrants, 2UL * jobs_);
  }

  // Those that can be run at once: each on a GPU of its own, with cores of its own.
  std::vector<Entrants> next_heats() {
    const execution::LabBuilder& first = *waiting_.begin()->first;
    const std::size_t room = std::max(available_cores() / first.toolchain().cores(), 1U);
    std::vector<Entrants> heats;
    for (auto& [builder, candidates] : waiting_) {
      const bool on_gpu = builder->toolchain().device().kind == course::DeviceKind::gpu;
      if (heats.size() == room || builder->backend().name != first.backend().name ||
          (!on_gpu && builder != &first)) {
        continue;
      }
      const std::size_t count = (candidates.size() + heat_size() - 1) / heat_size();
      const std::size_t size = candidates.size() / count;
      for (Entrants& heat = heats.emplace_back(); heat.size() < size; candidates.pop_back()) {
        heat.push_back(std::move(candidates.back()));
      }
    }
    std::erase_if(waiting_, [](const auto& one) { return one.second.empty(); });
    return heats;
  }

  void time_heats(const std::vector<Entrants>& all) {
    std::vector<std::vector<grading::Exam*>> heats;
    for (const Entrants& candidates : all) {
      heats.emplace_back();
      for (const Waiting& one : candidates) heats.back().push_back(one.candidate->waiting());
    }
    grading::run_heats(heats);
    for (const Entrants& candidates : all) {
      for (const Waiting& one : candidates) finish(one);
    }
  }

  const execution::LabBuilders* builders_;
  const Store* store_;
  const std::vector<Key>* keys_;
  const grading::Options* options_;
  unsigned jobs_;
  Tally tally_;
  std::atomic<std::size_t> turns_ = 0;

  std::mutex mutex_;  // For all below.
  std::map<std::size_t, execution::LabBuilders> stations_;
  std::map<const execution::LabBuilder*, Entrants> waiting_;
  std::size_t next_ = 0;
  std::size_t done_ = 0;
};

}  // namespace

void Tally::set(std::size_t done) const {
  std::string text = fmt::format("Graded {} of {}", done, total_);
  if (done > 0 && done < total_) {
    const double left =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() *
        static_cast<double>(total_ - done) / static_cast<double>(done);
    text += left < 90 ? fmt::format(", about {:.0f} s left", left)
                      : fmt::format(", about {:.0f} min left", left / 60);
  }
  show_(text);
}

void grade_all(const execution::LabBuilders& builders, const Store& store,
               const std::vector<Key>& keys, const grading::Options& options) {
  if (!keys.empty()) Marker(builders, store, keys, options).run();
}

}  // namespace gpulab::classroom
