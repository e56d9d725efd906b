#include "simulator/cudart/host_work.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

namespace gpulab::cudart {
namespace {

constexpr std::chrono::nanoseconds uncounted_part = std::chrono::microseconds(200);

std::chrono::nanoseconds thread_cpu_time() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

HostWorkMeter::Pause::Pause(HostWorkMeter& meter)
    : meter_(meter.thread_ == std::this_thread::get_id() ? &meter : nullptr) {
  if (meter_ != nullptr && meter_->pauses_++ == 0) meter_->end_stretch();
}

HostWorkMeter::Pause::~Pause() {
  if (meter_ != nullptr && --meter_->pauses_ == 0) meter_->stretch_start_ = thread_cpu_time();
}

void HostWorkMeter::start() {
  thread_ = std::this_thread::get_id();
  total_ = {};
  stretch_start_ = thread_cpu_time();
}

std::chrono::nanoseconds HostWorkMeter::stop() {
  if (thread_ == std::this_thread::get_id() && pauses_ == 0) end_stretch();
  thread_ = {};
  return std::exchange(total_, {});
}

void HostWorkMeter::end_stretch() {
  total_ += std::max(thread_cpu_time() - stretch_start_, uncounted_part) - uncounted_part;
}

}  // namespace gpulab::cudart
