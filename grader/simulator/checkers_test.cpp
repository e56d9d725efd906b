// Every checker, on buggy programs and their correct twins.
#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/scenarios.hpp"

namespace gpulab::stages {
namespace {

// The lines whose comments name a scenario, by what they say of it.
std::map<std::string, SourceLine> marks_for(const FileSet& sources, const std::string& scenario) {
  const std::string mark = fmt::format("// {}: ", scenario);
  std::map<std::string, SourceLine> marked;
  for (const auto& [file, content] : sources) {
    SourceLine here{file};
    for (const std::string& line : lines_of(content)) {
      ++here.line;
      if (contains(line, mark)) marked[line.substr(line.find(mark) + mark.size())] = here;
    }
  }
  return marked;
}

std::string all_of(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& one : findings) {
    text += fmt::format("{} at {}: {}\n", one.name(), one.lines.empty() ? "" : one.lines[0].text(),
                        report::words(one.message));
  }
  return text;
}

// Runs each scenario that marks a bug, with the bug and without it. Returns how many there were.
std::size_t check_twins(const testing::Scenarios& twins) {
  const execution::Builds builds = twins.both_builds();
  std::size_t count = 0;
  for (const std::string& name : twins.names()) {
    CAPTURE(name);
    const StandaloneCheck correct = twins.audit(builds, {name});
    CAPTURE(all_of(correct.findings));
    CHECK(correct.findings.empty());
    CHECK(correct.is_clean());

    auto marked = marks_for(twins.sources(), name);
    if (marked.empty()) continue;
    ++count;
    const auto other = marked.extract("other");
    REQUIRE(marked.size() == 1);
    const auto& [code, line] = *marked.begin();
    const std::vector<Finding> findings = twins.audit(builds, {name, "bug"}).findings;
    INFO(all_of(findings));
    CHECK(findings.size() == 1);
    if (findings.empty()) continue;
    CHECK(findings[0].name() == code);
    const std::set wanted{line, other ? other.mapped() : line};
    const SourceLine& blamed = findings[0].lines.at(0);
    CHECK(std::set{blamed, findings[0].other.value_or(blamed)} == wanted);
  }
  return count;
}

}  // namespace

TEST_CASE("Each bug is found at its line, and its correct twin is left alone", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const testing::Scenarios twins("twins");
  REQUIRE(twins.names().size() > 70);
  CHECK(check_twins(twins) == twins.names().size());
}

TEST_CASE("The checkers see into cuBLAS, cuFFT and cuRAND", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  CHECK(check_twins(testing::Scenarios("host_libraries")) == 6);
}

TEST_CASE("The checkers are silent on the correct twins' optimised build too", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const testing::Scenarios twins("twins");
  const StandaloneCheck audit = twins.audit({twins.build(execution::BuildType::optimised)}, {});
  CHECK(all_of(audit.findings).empty());
  CHECK(audit.is_clean());
}

TEST_CASE("A finding names the kernel, the thread and the allocation", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const testing::Scenarios twins("twins");
  const StandaloneCheck audit =
      twins.audit({twins.build(execution::BuildType::optimised)}, {"global_write", "bug"});
  REQUIRE(audit.findings.size() == 1);
  CHECK_THAT(report::words(audit.findings[0].message),
             testing::says("In fill, thread 232 of block 3 writes the 4-byte element 1000 of the "
                           "4000 bytes of global memory allocated at support.cuh:"));
  CHECK_THAT(report::words(audit.findings[0].message), testing::says("just past its end"));
}

}  // namespace gpulab::stages
