// Sets injected failures beside real ones: what a program sees afterwards must be the same.
#include <fmt/format.h>

#include <algorithm>

#include "execution/runner.hpp"
#include "execution/symbols.hpp"
#include "support/landlock.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::execution {
namespace {

using protocol::Fault;
using testing::says;

class InterposerFixture {
 public:
  InterposerFixture(const std::string& backend, const std::string& file, std::string source,
                    sandbox::Isolation isolation = sandbox::Isolation::bubblewrap)
      : host_(testing::host(isolation)),
        builder_(host_, testing::small_course().assignment("double"),
                 testing::small_course().backend(backend), std::nullopt),
        source_(std::move(source)),
        program_(builder_.build({{file, source_}}).program.value_or(Program{})) {}

  [[nodiscard]] RunLog run(std::size_t n, const protocol::Plan& plan = {}) const {
    const course::Case test_case{.shape = course::Shape(fmt::format("n={}", n)),
                                 .size = course::SizeClass::large};
    return Runner(builder_, program_, plan).attempt(test_case, public_seed).log;
  }

  [[nodiscard]] bool is_simulated() const { return builder_.toolchain().is_simulated(); }

  // The line that the call numbered `number` is on ends in a comment with that number.
  [[nodiscard]] protocol::Plan plan_for(std::size_t number, Fault fault) const {
    protocol::Plan plan;
    for (const protocol::Event& event : run(2 * number).trace) {
      if (event.kind != protocol::EventKind::site || event.site.fault != fault) continue;
      const std::string line = lines_of(source_).at(static_cast<std::size_t>(
          lines_of_event(builder_.host(), program_, &event).at(0).line - 1));
      if (contains(line.substr(std::min(line.find("//"), line.size())), std::to_string(number))) {
        plan.failing.push_back(event.site);
      }
    }
    return plan;
  }

  void compare(const std::vector<Fault>& faults) const {
    for (std::size_t number = 0; number < faults.size(); ++number) {
      CAPTURE(number);
      const std::string injected = statuses(run(2 * number, plan_for(number, faults[number])));
      CHECK(injected == statuses(run((2 * number) + 1)));
      CHECK(injected != statuses(run(2 * number)));
    }
  }

 private:
  // An OpenCL compiler prints a line of its own.
  static std::string statuses(const RunLog& log) {
    std::vector<std::string> lines = lines_of(log.output);
    std::erase_if(lines, [](const std::string& line) { return !contains(line, " = "); });
    return fmt::format("{}", fmt::join(lines, "\n"));
  }

  HostContext host_;
  LabBuilder builder_;
  std::string source_;
  Program program_;
};

}  // namespace

TEST_CASE("Injected CUDA failures look exactly like real ones", "[interposer][gpu]") {
  if (testing::skips_without("nvcc")) return;
  InterposerFixture("cuda", "solution.cu", testing::program("cuda_failures.cu"))
      .compare({Fault::allocation, Fault::allocation, Fault::transfer, Fault::refused_launch,
                Fault::kernel_fault, Fault::kernel_fault});
}

TEST_CASE("Injected OpenCL failures look exactly like NVIDIA's real ones", "[interposer][gpu]") {
  if (testing::skips_without_gpu("cuda") || testing::skips_without_gpu("opencl")) return;
  InterposerFixture("opencl", "solution.cpp", testing::program("opencl_failures.cpp"))
      .compare({Fault::program_build, Fault::refused_launch, Fault::kernel_fault});
}

TEST_CASE("A failed OpenCL build and a refused launch look like the real ones on any device",
          "[interposer]") {
  InterposerFixture("opencl", "solution.cpp", testing::program("opencl_failures.cpp"))
      .compare({Fault::program_build, Fault::refused_launch});
}

TEST_CASE("With no device, every CUDA call that needs one fails", "[interposer][gpu]") {
  if (testing::skips_without("nvcc")) return;
  const RunLog log = InterposerFixture("cuda", "solution.cu", testing::program("cuda_failures.cu"))
                         .run(0, {.failing = {{Fault::no_device}}});
  CHECK_THAT(log.output, says("cudaFree(nullptr) = 100") &&
                             says("cudaGetDeviceCount(&host) = 100") &&
                             says("cudaGetLastError() = 100"));
}

TEST_CASE("A traced call has kernel times on a GPU, and elsewhere says why it has none",
          "[interposer][gpu]") {
  if (testing::skips_without("nvcc")) return;
  const bool in_container = GENERATE(false, true);
  if (in_container && ::geteuid() != 0 && landlock_version() < 3) return;
  CAPTURE(in_container);
  const InterposerFixture fixture(
      "cuda", "solution.cu", testing::reference("cuda").at("solution.cu"),
      in_container ? sandbox::container_isolation() : sandbox::Isolation::bubblewrap);
  const RunLog log = fixture.run(4096, {.watch = protocol::Watch::device_time});
  const protocol::Event* times = find_event(log.trace, protocol::EventKind::kernel_time);
  const protocol::Event* why = find_event(log.trace, protocol::EventKind::untraced);
  if (fixture.is_simulated()) {
    REQUIRE(why != nullptr);
    CHECK_THAT(why->text, says("CUPTI did not start: "));
  } else {
    REQUIRE(times != nullptr);
    CHECK(times->value > 0);
  }
  CHECK((times == nullptr) != (why == nullptr));
}

TEST_CASE("A solution may pin and unpin the arrays that timing has pinned", "[interposer][gpu]") {
  if (testing::skips_without("nvcc")) return;
  const std::string body = R"(cudaPointerAttributes where{};
std::printf("%d", cudaHostRegister(output, 4 * n, 0));
std::printf(" %d", cudaHostUnregister(output));
cudaPointerGetAttributes(&where, output);
std::printf(" %s", where.type == cudaMemoryTypeHost ? "pinned" : "pageable");)";
  const InterposerFixture fixture("cuda", "solution.cu", testing::solution(body));
  CHECK(fixture.run(4096, {.watch = protocol::Watch::nothing}).output == "0 0 pinned");
  CHECK(fixture.run(4096).output == "0 0 pageable");
}

}  // namespace gpulab::execution
