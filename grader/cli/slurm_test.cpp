// `batch --slurm`, against a real Slurm of one node in a network of its own.
#include <fmt/format.h>
#include <unistd.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using namespace testing;

std::string on_cluster(const ClassFixture& fixture, const std::string& script) {
  fixture.write("script", script);
  return fixture.must(fmt::format("unshare -n bash {} bash -e script",
                                  shell_quote(programs_folder() / "with_slurm")));
}

}  // namespace

TEST_CASE("A class is graded on Slurm, though its tasks are cancelled", "[cli][slurm][slow]") {
  if (skips_without("slurmctld") || skips(::geteuid() != 0, "right to start Slurm")) return;
  const ClassFixture fixture;
  fixture.hand_in("ana");
  fixture.hand_in("bo", std::string("if (n == 5001) return 0;\n") + do_the_work);
  fixture.hand_in("cy");
  fixture.write("class/di/essay.pdf", "");

  const std::string said = on_cluster(fixture, fmt::format(R"sh(
! {0} --slurm --sbatch=--partition=none
scontrol update PartitionName=main State=DOWN
{0} --slurm --sbatch=--comment='lab 2' --sbatch=--time=9 &
until squeue -h | grep -q .; do sleep 0.1; done
squeue -h -o 'asked for %b, %l, %k'
scancel --me
scontrol update PartitionName=main State=UP
until squeue -h -t running | grep -q .; do sleep 0.1; done
scancel "$(squeue -h -t running -o %i | head -1)"
wait $!
scontrol show jobs | grep -o 'JobState=[A-Z]*' | sort | uniq -c
{0} --slurm
)sh",
                                                           ClassFixture::batch));
  CHECK_THAT(said, says("Slurm did not take the job") && says("gpu:1, 9:00, lab 2") &&
                       says("2 JobState=CANCELLED") && says("3 submissions graded now") &&
                       says("0 submissions graded now, 4 before"));
  CHECK(fixture.cells("ana", "score") == "80");
  CHECK(fixture.cells("bo", "correctness") == "40");
  CHECK(fixture.cells("cy", "score") == "80");
  CHECK(fixture.cells("di", "status") == "not_built");
}

TEST_CASE("Tasks on a hidden partition are submitted once, within the site's limits",
          "[cli][slurm][slow]") {
  if (skips_without("slurmctld") || skips(::geteuid() != 0, "right to start Slurm")) return;
  const ClassFixture fixture;
  // That is work for three tasks, where the site allows arrays of two.
  for (int i = 0; i < 17; ++i)
    fixture.write(fmt::format("class/s{}/solution.cpp", i), fmt::format("#error {}\n", i));
  const std::string said = on_cluster(fixture, fmt::format(R"sh(
echo MaxArraySize=2 >>"$SLURM_CONF"
scontrol reconfigure
scontrol update PartitionName=main Hidden=YES
chmod 755 .
SQUEUE_PARTITION=other {0} --slurm --isolation container --sbatch=--array=%1
echo "$(ls out/slurm/*.log | wc -l) tasks"
scontrol --all show jobs | grep -o 'ArrayTaskThrottle=1'
)sh",
                                                           ClassFixture::batch));
  CHECK_THAT(said, says("17 not built") && says("\n1 tasks") && says("ArrayTaskThrottle=1") &&
                       !says("again"));
  CHECK_THAT(fixture.read("out/" + fixture.cells("s0", "result")),
             says(R"("isolation": "container)"));
}

TEST_CASE("Tasks that never finish give no mark", "[cli][slurm][slow]") {
  if (skips_without("slurmctld") || skips(::geteuid() != 0, "right to start Slurm")) return;
  const ClassFixture fixture;
  fixture.hand_in("ana");
  const std::string said = on_cluster(fixture, fmt::format(R"sh(
scontrol update PartitionName=main State=DOWN
{0} --slurm &
while kill -0 $!; do scancel --me; sleep 0.2; done
wait $! || echo "ended with $?"
)sh",
                                                           ClassFixture::batch));
  CHECK_THAT(said, says("ended with 3") && says("never finished"));
  CHECK(fixture.cells("ana", "status score") == "grader_error ");
}

}  // namespace gpulab::cli
