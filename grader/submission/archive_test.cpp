// Submissions that come as archives, made by the programs that students use.
#include "support/archive.hpp"

#include "submission/submission.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::submission {
namespace {

using testing::says;

// `command` is run beside lab/solution.cu, and leaves work.tgz.
Submission packed_by(const std::string& command) {
  const TemporaryFolder folder;
  write_file(folder.path() / "lab/solution.cu", "// mine");
  const testing::Shell ran = testing::shell(command, folder.path());
  INFO(ran.output);
  REQUIRE(ran.status == 0);
  return read_submission(folder.path() / "work.tgz", {.provided = {{"lab.hpp", ""}}});
}

}  // namespace

TEST_CASE("An archive gives what its folder would", "[submission]") {
  const char* command = GENERATE(
      "tar czf work.tgz lab", "tar cf work.tgz -C lab .",
      "tar cJf a.tar.xz lab && tar czf b.tgz a.tar.xz && tar czf work.tgz b.tgz",
      "mkdir lab/.venv && ln -s /usr/bin/env lab/.venv/python && tar czf work.tgz lab",
      "echo damaged >lab/old.zip && tar czf work.tgz lab", "mv lab 実験 && tar czf work.tgz 実験");
  CHECK(packed_by(command).files == FileSet{{"solution.cu", "// mine"}});
}

TEST_CASE("An archive that is unsafe or past a limit is refused, for review", "[submission]") {
  const auto [command, message] = GENERATE(table<const char*, const char*>({
      {"tar czPf work.tgz --transform 's|^|../|' lab", "a path that leads out of it"},
      {"tar czPf work.tgz $PWD/lab", "a path that leads out of it"},
      {"ln -s ../../other.cu lab/k.cuh && tar czf work.tgz lab", "a link that leads out of it"},
      {"tar czf 0.tgz lab && for i in 1 2 3; do tar czf $i.tgz $((i - 1)).tgz; done && "
       "mv 3.tgz work.tgz",
       "lies inside 3 others"},
      {"truncate -s 9G lab/data && tar czSf work.tgz lab", "unpacks to more than 512 MiB"},
      {"truncate -s 5M lab/big.cuh && tar czf work.tgz lab", "larger than 4 MiB together"},
      {"truncate -s 65M work.tgz", "past the limit of 64 MiB"},
      {"yes lab/solution.cu | head -2 | tar czf work.tgz --hard-dereference -T -",
       "Two files have the name"},
      {"yes lab | head -20001 | tar czf work.tgz --no-recursion -T -", "more than 20000 files"},
      {"head -c 9000 /dev/urandom >lab/a && tar cz lab | head -c 4000 >work.tgz", "The archive"},
  }));
  const Submission submission = packed_by(command);
  CHECK_THAT(submission.problem.value_or(""), says(message));
  CHECK(submission.unreadable);
  CHECK(submission.files.empty());
}

}  // namespace gpulab::submission
