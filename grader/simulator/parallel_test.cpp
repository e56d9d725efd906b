// A launch on several threads must give what it gives on one: memory, findings and counts.
#include <fmt/format.h>

#include <cstring>
#include <random>

#include "protocol/wire.hpp"
#include "simulator/checkers/counters.hpp"
#include "simulator/translate/translate.hpp"
#include "testing/catch.hpp"

namespace gpulab::machine {
namespace {

constexpr U32 grid_blocks = 48;
constexpr U32 grid_threads = grid_blocks * 64;

// A body has its thread's index in the grid in %i. `in` has been written, and `out` has not. %from
// and %to are the addresses of the thread's own elements of them.
constexpr const char* grid_kernel = R"(.version 8.0
.target sm_75
.address_size 64
.file 1 "/tmp/gpulab-work/test.cu"
.visible .entry test(.param .u64 in, .param .u64 out) {{
  .reg .b32 %i, %x, %r<4>;
  .reg .b64 %in, %out, %from, %to, %rd<4>;
  .reg .pred %p;
  .shared .align 4 .b8 tile[512];
  .loc 1 1 0
  ld.param.u64 %in, [in];
  ld.param.u64 %out, [out];
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %tid.x;
  mad.lo.u32 %i, %r0, 64, %r1;
  mad.wide.u32 %from, %i, 4, %in;
  mad.wide.u32 %to, %i, 4, %out;
  ld.global.b32 %x, [%from];
  .loc 1 2 0
  {}
  ret;
}})";

struct GridRun {
  std::string everything;  // That a program or the grader could see.
  std::size_t defects = 0;
  U64 parallel_launches = 0;
};

// Launches the kernel three times.
GridRun run_grid(const std::string& body, U32 threads, U64 budget = 10'000'000) {
  GridRun run;
  const std::string text = fmt::format(grid_kernel, body);
  const Image image{{ptx::parse_module(text)}};
  Machine machine({.on = true, .checks = true, .budget = budget, .threads = threads},
                  translate::translate,
                  [&](const protocol::Defect& defect, const protocol::Stack&) {
                    run.everything += protocol::encode(defect);
                    ++run.defects;
                  });
  machine.add(checkers::bounds_checker());
  machine.add(checkers::race_checker(machine));
  machine.add(checkers::undefined_value_checker());
  machine.add(checkers::barrier_checker());
  auto owned = std::make_unique<checkers::Counters>(machine.program().sources());
  checkers::Counters& counters = *owned;
  machine.add(std::move(owned));

  Region& in = machine.memory().allocate({Space::global, "in", U64{4} * grid_threads});
  Region& out = machine.memory().allocate({Space::global, "out", U64{4} * grid_threads});
  machine.memory().prepare(in, false);
  for (U32 i = 0; i < grid_threads; ++i) write_at(in.bytes + (U64{4} * i), i * 2654435761U);
  Program& program = machine.program();
  Launch launch{program.function_at(program.address_of(image, nullptr, "test"), Role::kernel),
                {grid_blocks},
                {64}};
  launch.parameters.resize(16);
  write_at(launch.parameters.data(), std::array{in.base, out.base});
  for (int times = 0; times < 3; ++times) run.everything += machine.run(launch) ? "aborted" : "ran";

  machine.memory().prepare(out);
  for (const Region* region : {&in, &out}) {
    for (const U8* plane : {region->bytes, region->marks})
      run.everything.append(plane, plane + region->size_bytes);
    run.everything += std::to_string(region->undefined_bytes);
  }
  run.everything += fmt::format("{} {} {}", machine.clock(), machine.take_instructions(),
                                protocol::encode(counters.take()));
  run.parallel_launches = machine.parallel_launch_count();
  return run;
}

GridRun run_both_ways(const std::string& body, U64 budget = 10'000'000) {
  CAPTURE(body);
  GridRun parallel = run_grid(body, 4, budget);
  const bool is_same = parallel.everything == run_grid(body, 1, budget).everything;
  CHECK(is_same);
  return parallel;
}

// Keeps a thread busy, so that every worker gets some of the blocks.
constexpr const char* delay =
    "mov.u32 %r3, 0; again: add.u32 %r3, %r3, 1; setp.lt.u32 %p, %r3, 300; @%p bra again;";

}  // namespace

TEST_CASE("Blocks that have nothing to do with one another run in parallel", "[simulator]") {
  const std::string body = GENERATE(
      "st.global.b32 [%to], %x;", "add.u32 %x, %x, 1; st.global.b32 [%from], %x;",
      // Every block reads one word that none writes.
      "ld.global.b32 %r2, [%in]; st.global.b32 [%to], %r2;",
      // A block reverses its part through shared memory, with conflicts between banks.
      "mov.u32 %r2, tile; mad.lo.u32 %r3, %r1, 8, %r2; st.shared.b32 [%r3], %x; bar.sync 0;"
      "xor.b32 %r1, %r1, 63; mad.lo.u32 %r3, %r1, 8, %r2; ld.shared.b32 %x, [%r3];"
      "st.global.b32 [%from], %x;",
      // Only the last block writes.
      "setp.eq.u32 %p, %r0, 47; @%p st.global.b32 [%to], %x;");
  const GridRun run = run_both_ways(delay + body);
  CHECK(run.defects == 0);
  CHECK(run.parallel_launches == 3);
}

TEST_CASE("A defect is reported as it is on one thread", "[simulator]") {
  const std::string body = GENERATE(
      // The first and the last block race.
      "st.global.b32 [%from], %i; setp.eq.u32 %p, %r0, 47; @%p ld.global.b32 %x, [%in];",
      "st.global.b32 [%to], %x; setp.eq.u32 %p, %i, 3000; @%p st.global.b32 [%out], %i;",
      "st.global.b32 [%to+4], %x;",
      "setp.eq.u32 %p, %i, 2000; @%p ld.global.b32 %x, [%to]; mul.lo.u32 %x, %x, 3;"
      "st.global.b32 [%from], %x;");
  const GridRun run = run_both_ways(delay + body);
  CHECK(run.defects > 0);
  CHECK(run.parallel_launches < 3);
}

TEST_CASE("What depends on the order of the blocks runs on one thread", "[simulator]") {
  CHECK(run_both_ways("atom.global.exch.b32 %x, [%in], %i; st.global.b32 [%to], %x;")
            .parallel_launches == 0);
  CHECK(run_both_ways("mov.u32 %x, %clock; st.global.b32 [%to], %x;").parallel_launches == 0);
  // No worker spends the whole budget, but they do together.
  CHECK(run_both_ways(std::string(delay) + "st.global.b32 [%to], %x;", 60'000).defects > 0);
}

TEST_CASE("Any pattern of reads and writes gives the same on several threads", "[simulator]") {
  std::mt19937 random(GENERATE(range(1U, 41U)));
  const auto pick = [&](std::initializer_list<U32> choices) {
    return std::data(choices)[random() % choices.size()];
  };
  std::string body = delay;
  for (U32 line = 3; line < 6; ++line) {
    const char* array = pick({0, 1}) == 0 ? "%in" : "%out";
    const U32 bits = pick({8, 16, 32, 32});
    body += fmt::format(
        "\n.loc 1 {} 0\nxor.b32 %r2, %i, {}; mad.wide.u32 %rd0, %r2, {}, {};"
        "and.b32 %r2, %i, {}; setp.eq.u32 %p, %r2, 0;",
        line, pick({0, 0, 0, 0, 1, 32, 64, 1024}), pick({4, 4, bits / 8}), array,
        pick({0, 0, 1, 40, 2047}));
    body += pick({0, 1}) == 0 ? fmt::format("@%p ld.global.u{} %x, [%rd0];", bits)
                              : fmt::format("@%p st.global.u{} [%rd0], %x;", bits);
  }
  run_both_ways(body);
}

}  // namespace gpulab::machine
