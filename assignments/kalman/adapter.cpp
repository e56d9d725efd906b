// Passes the grader's arrays to the student's function, a batch at a time.
#include "driver/call.hpp"
#include "kalman.hpp"

int gpulab::driver::call_solution(const Call& call) {
  const Track* tracks = call.input<Track>("tracks").data();
  const Hit* hits = call.input<Hit>("hits").data();
  Track* updated = call.output<Track>("updated").data();
  const auto chi2 = call.output<float>("chi2");
  const auto n = static_cast<std::uint32_t>(chi2.size());
  const auto batch = call.scalar<std::uint32_t>("batch");
  std::uint32_t done = 0;
  do {
    const std::uint32_t count = std::min(batch, n - done);
    const int status =
        kalman_update(tracks + done, hits + done, updated + done, chi2.data() + done, count);
    if (status != 0) return status;
    done += count;
  } while (done < n);
  return 0;
}
