// Keeps one account from taking more than its share of the server.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace gpulab::server {

// Its functions throw HttpError 429.
class Limiter {
 public:
  void count_request(const std::string& account) { take(account, &Use::requests, 600, 20); }
  void count_job(const std::string& account) { take(account, &Use::jobs, 120, 0.2); }
  // A body is held in memory while it arrives. It counts for as long as the result lives.
  [[nodiscard]] std::shared_ptr<void> hold_upload(const std::string& account, std::size_t bytes);

 private:
  struct Bucket {
    double level = 0;
    std::chrono::steady_clock::time_point at;
  };
  struct Use {
    Bucket requests;
    Bucket jobs;
    std::size_t upload_bytes = 0;
  };

  void take(const std::string& account, Bucket Use::* which, double burst, double per_second);

  std::mutex mutex_;
  std::map<std::string, Use> uses_;
  std::size_t upload_bytes_ = 0;
};

}  // namespace gpulab::server
