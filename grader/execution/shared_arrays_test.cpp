#include "execution/shared_arrays.hpp"

#include <unistd.h>

#include "testing/catch.hpp"

namespace gpulab::execution {
namespace {

struct OneOutput : plugin::Problem {
  explicit OneOutput(std::size_t size_bytes) { output_bytes["out"] = size_bytes; }
  std::optional<std::string> check(const plugin::Arrays& /*outputs*/) override {
    return std::nullopt;
  }
};

void write_zeros(const SharedArrays& exchange, std::uint64_t offset, std::size_t count) {
  REQUIRE(::pwrite(exchange.descriptor(), std::string(count, '\0').data(), count,
                   static_cast<off_t>(offset)) > 0);
}

}  // namespace

TEST_CASE("What is written after a call returns does not count", "[execution]") {
  SharedArrays exchange;
  const protocol::Slot slot = exchange.load(OneOutput(40000)).outputs.at("out");
  exchange.sample();
  write_zeros(exchange, slot.offset, slot.size_bytes);

  const Outputs outputs = exchange.unload();
  CHECK(outputs.changed_late);
  CHECK(outputs.arrays.at("out").as<std::uint32_t>().back() == protocol::poison_word);
}

TEST_CASE("One byte written beside an output is seen", "[execution]") {
  const auto [shift, seen] =
      GENERATE(table<int, bool>({{-1, true}, {0, false}, {12, false}, {13, true}}));
  SharedArrays exchange;
  write_zeros(
      exchange,
      exchange.load(OneOutput(13)).outputs.at("out").offset + static_cast<std::uint64_t>(shift), 1);
  exchange.sample();
  CHECK(exchange.unload().overrun.has_value() == seen);
}

TEST_CASE("The program cannot shrink the memory under the grader", "[execution]") {
  SharedArrays exchange;
  exchange.load(OneOutput(8));
  CHECK(::ftruncate(exchange.descriptor(), 0) != 0);
}

}  // namespace gpulab::execution
