#include "protocol/wire.hpp"

#include "protocol/supervision.hpp"
#include "protocol/trace.hpp"
#include "testing/catch.hpp"

namespace gpulab::protocol {

TEST_CASE("A message comes back whole, and no part of one decodes", "[protocol]") {
  const Job job{.arguments = {"a", ""},
                .files = {{"x", std::string("\0\1", 2)}},
                .limits = {.budget = {.cpu_seconds = 1.5}}};
  const std::string bytes = encode(job);

  const Job decoded = decode<Job>(bytes).value_or(Job{});
  CHECK(decoded.arguments == job.arguments);
  CHECK(decoded.files == job.files);
  CHECK(decoded.limits.budget.cpu_seconds == 1.5);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_FALSE(decode<Job>(bytes.substr(0, size)));
  }
  CHECK_FALSE(decode<Job>(bytes + "x"));
}

TEST_CASE("A length larger than the message is refused", "[protocol]") {
  CHECK_FALSE(decode<std::string>(encode(~std::uint64_t{0})));
  CHECK_FALSE(decode<Stack>(encode(std::uint64_t{1} << 60U) + "12345678"));
}

}  // namespace gpulab::protocol
