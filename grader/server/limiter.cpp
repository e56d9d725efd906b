#include "server/limiter.hpp"

#include "server/http.hpp"

namespace gpulab::server {

void Limiter::take(const std::string& account, Bucket Use::* which, double burst,
                   double per_second) {
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  Bucket& bucket = uses_[account].*which;
  const double drained = per_second * std::chrono::duration<double>(now - bucket.at).count();
  bucket = {std::max(bucket.level - drained, 0.0), now};
  if (bucket.level + 1 > burst)
    throw HttpError(429, "You have sent too many requests. Wait for 10 seconds, and try again.");
  ++bucket.level;
}

std::shared_ptr<void> Limiter::hold_upload(const std::string& account, std::size_t bytes) {
  constexpr std::size_t most_for_one = 96U << 20U;
  constexpr std::size_t most_for_all = 2048U << 20U;
  const std::scoped_lock lock(mutex_);
  std::size_t& own = uses_[account].upload_bytes;
  if (own + bytes > most_for_one || upload_bytes_ + bytes > most_for_all)
    throw HttpError(429, "Too many uploads are under way. Wait for 10 seconds, and try again.");
  own += bytes;
  upload_bytes_ += bytes;
  return {nullptr, [this, &own, bytes](void* /*nothing*/) {
            const std::scoped_lock releasing(mutex_);
            own -= bytes;
            upload_bytes_ -= bytes;
          }};
}

}  // namespace gpulab::server
