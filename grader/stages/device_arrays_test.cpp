// Labs whose arrays are on the device already. These grade changed references of the reduce lab.
#include "report/terminal.hpp"
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {
namespace {

course::Assignment small_reduce_lab() {
  course::Assignment lab = testing::built_in_course().assignment("reduce");
  std::erase_if(lab.cases,
                [](const course::Case& one) { return one.size != course::SizeClass::small; });
  return lab;
}

// The hand-out reference, with `launching` in place of its launch and its last check.
FileSet reduce_with(const std::string& launching, const std::string& before = {}) {
  std::string source =
      read_file(small_reduce_lab().reference_set("cuda")->find("handout")->folder / "solution.cu");
  const std::size_t launch = source.find("  sum_blocks<<<");
  REQUIRE(launch != std::string::npos);
  return {{"solution.cu", "#include <chrono>\n#include <thread>\n" + before +
                              source.substr(0, launch) + launching + "\n}\n"}};
}

Result grade_reduce(const FileSet& files, GradeOptions options = {.timing = Timing::none}) {
  const course::Assignment lab = small_reduce_lab();
  options.secret_seeds = testing::seeds_of(lab);
  return testing::grade_under(lab, files, options);
}

constexpr const char* on_own_stream = R"(
  cudaStream_t stream = nullptr;
  if (failed(cudaStreamSynchronize(nullptr), "waiting")) return 1;
  if (failed(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream")) return 1;
  sum_blocks<<<static_cast<unsigned>(blocks), block_threads, 0, stream>>>(values, n, total);
  const bool is_refused = failed(cudaGetLastError(), "launching");
  cudaStreamDestroy(stream);
  return is_refused ? 1 : 0;)";

}  // namespace

TEST_CASE("A function need not wait for its kernels, on any stream", "[device-arrays]") {
  if (testing::skips_without("nvcc")) return;
  const Result result = grade_reduce(reduce_with(on_own_stream));
  INFO(report::to_terminal(result, {}));
  CHECK(result.observed.findings.empty());
  CHECK(result.marks.score == 80);
}

TEST_CASE("The caller's wait does not stand in for the function's own checks",
          "[device-arrays][slow]") {
  if (testing::skips_without("nvcc")) return;
  FileSet files = reduce_with(
      "  sum_blocks<<<static_cast<unsigned>(blocks), block_threads>>>(values, n, total);\n  return "
      "0;");
  files["solution.cu"] = replace_all(files["solution.cu"], "failed(", "ignored(");
  files["solution.cu"].insert(0,
                              "static bool ignored(cudaError_t, const char*) { return false; }\n");
  const Result result = grade_reduce(files);
  CHECK_THAT(testing::codes_of(result),
             Catch::Matchers::UnorderedEquals(std::vector<std::string>{
                 "unchecked-device", "unchecked-transfer", "unchecked-launch"}));
}

TEST_CASE("Work that a thread starts after the call has returned is not done",
          "[device-arrays][slow]") {
  if (testing::skips_without("nvcc")) return;
  const Result result = grade_reduce(reduce_with(R"(
  std::thread([=] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    sum_blocks<<<static_cast<unsigned>(blocks), block_threads>>>(values, n, total);
  }).detach();
  return 0;)"),
                                     {.only = Stage::correctness});
  CHECK_FALSE(result.observed.did_real_work());
  CHECK(result.observed.has(FindingCode::wrong_answer));
}

TEST_CASE("Misusing an array that is on the device is explained", "[device-arrays][slow]") {
  if (testing::skips_without("nvcc")) return;
  const auto [launching, message] = GENERATE(table<const char*, const char*>({
      {"  *total = blocks;\n  return 0;", "`total`"},
      {"  cudaFree(total);\n  return blocks == 0;", "`total`"},
      {"  sum_blocks<<<blocks, block_threads>>>(values, n + 1, total);\n  return 0;", "`values`"},
  }));
  const Result result = grade_reduce(reduce_with(launching), {.only = Stage::correctness});
  const std::string shown = report::to_terminal(result, {});
  INFO(shown);
  CHECK_FALSE(result.observed.did_real_work());
  CHECK(contains(shown, message));
}

TEST_CASE("On a GPU, work on another stream is timed, and too short a time goes to review",
          "[device-arrays][gpu]") {
  if (testing::skips_without_gpu("cuda")) return;
  const GradeOptions timed{.timing = Timing::brief, .only = Stage::performance};
  const Result elsewhere = grade_reduce(reduce_with(on_own_stream), timed);
  INFO(report::to_terminal(elsewhere, {}));
  CHECK(elsewhere.observed.findings.empty());
  CHECK(elsewhere.observed.speed.value_or(Speed{}).handout.ratio.median > 0.98);

  // It stops the clock itself. The signals are at the start of the grader's memory file.
  const Result early = grade_reduce(reduce_with(R"(
  static auto* const signals = static_cast<volatile unsigned*>(mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED, 101, 0));
  signals[1] = 1;
  sum_blocks<<<static_cast<unsigned>(blocks), block_threads>>>(values, n, total);
  return 0;)",
                                                "#include <sys/mman.h>\n"),
                                    timed);
  CHECK(testing::codes_of(early) == std::vector<std::string>{"doubtful-time"});
  CHECK(early.marks.status == Status::needs_review);
}

}  // namespace gpulab::stages
