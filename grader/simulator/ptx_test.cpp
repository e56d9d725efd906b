// The simulator on PTX text, in this process. These tests need no nvcc.
#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <numeric>
#include <random>

#include "simulator/checkers/checkers.hpp"
#include "simulator/translate/translate.hpp"
#include "testing/catch.hpp"

namespace gpulab::machine {
namespace {

// A body finds the thread's index in %i, its element's address in %own, and that element in %x.
// The kernel ends by storing %y there. The body is line 2 of its source file, unless it says more.
constexpr const char* kernel_pattern = R"(.version 8.0
.target sm_75
.address_size 64
.file 1 "/tmp/gpulab-work/test.cu"
.visible .entry test(.param .u64 data) {{
  .reg .b32 %i, %x, %y, %r<4>;
  .reg .b64 %data, %own, %rd<4>;
  .reg .pred %p;
  .shared .align 4 .b8 tile[256];
  .loc 1 1 0
  ld.param.u64 %data, [data];
  mov.u32 %i, %tid.x;
  mad.wide.u32 %own, %i, 4, %data;
  ld.global.b32 %x, [%own];
  mov.b32 %y, %x;
  .loc 1 2 0
  {}
  .loc 1 9 0
  st.global.b32 [%own], %y;
  ret;
}})";

struct KernelRun {
  std::vector<U32> values;
  std::vector<protocol::Defect> defects;
  std::optional<Abort> aborted;
};

// Runs one block, with a thread for each value, and with every checker on.
KernelRun run_kernel(const std::string& body, std::vector<U32> values) {
  KernelRun run{std::move(values)};
  const std::string text = fmt::format(kernel_pattern, body);
  const Image image{{ptx::parse_module(text)}};
  Machine machine({.on = true, .checks = true, .budget = 100'000}, translate::translate,
                  [&](const protocol::Defect& defect, const protocol::Stack&) {
                    run.defects.push_back(defect);
                  });
  machine.add(checkers::bounds_checker());
  machine.add(checkers::alignment_checker());
  machine.add(checkers::race_checker(machine));
  machine.add(checkers::undefined_value_checker());
  machine.add(checkers::barrier_checker());
  machine.add(checkers::async_copy_checker());

  const U64 size_bytes = run.values.size() * sizeof(U32);
  Region& data = machine.memory().allocate({.space = Space::global, .size_bytes = size_bytes});
  machine.memory().prepare(data, false);
  std::memcpy(data.bytes, run.values.data(), size_bytes);
  const auto address = std::bit_cast<std::array<U8, sizeof(U64)>>(data.base);
  Program& program = machine.program();
  run.aborted = machine.run(
      {.kernel = program.function_at(program.address_of(image, nullptr, "test"), Role::kernel),
       .block = {static_cast<U32>(run.values.size())},
       .parameters = {address.begin(), address.end()}});
  std::memcpy(run.values.data(), data.bytes, size_bytes);
  return run;
}

std::vector<U32> counting_up(std::size_t count) {
  std::vector<U32> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

// Each thread puts its value in the tile, and takes the value of the thread at the other end.
std::string reversal(const std::string& between) {
  return "mov.u32 %r0, tile; mad.lo.u32 %r1, %i, 4, %r0; st.shared.b32 [%r1], %x;\n" + between +
         "\n.loc 1 3 0\nsub.u32 %r2, 63, %i; mad.lo.u32 %r1, %r2, 4, %r0; ld.shared.b32 %y, [%r1];";
}

}  // namespace

TEST_CASE("Instructions compute what the host computes, on random values", "[ptx]") {
  using Expected = U32 (*)(U32);
  const auto [body, expected] = GENERATE(table<const char*, Expected>({
      {"mad.lo.s32 %y, %x, 7, -3;", [](U32 x) { return (x * 7) - 3; }},
      {"mul.hi.u32 %y, %x, %x;", [](U32 x) { return static_cast<U32>((U64{x} * x) >> 32U); }},
      {"rem.u32 %y, %x, 1000;", [](U32 x) { return x % 1000; }},
      {"shr.s32 %y, %x, 40;", [](U32 x) { return x >> 31U != 0 ? ~0U : 0U; }},
      {"popc.b32 %y, %x;", [](U32 x) { return static_cast<U32>(std::popcount(x)); }},
      {"bfe.u32 %y, %x, 4, 8;", [](U32 x) { return (x >> 4U) & 0xFFU; }},
      {"prmt.b32 %y, %x, 0, 0x0123;", [](U32 x) { return __builtin_bswap32(x); }},
      {"cvt.rn.f32.u32 %y, %x;", [](U32 x) { return std::bit_cast<U32>(static_cast<float>(x)); }},
      {"setp.lt.s32 %p, %x, 0; @%p not.b32 %y, %x;", [](U32 x) { return x >> 31U != 0 ? ~x : x; }},
      {"and.b32 %r0, %x, 7; mov.u32 %y, 1; loop: setp.eq.u32 %p, %r0, 0; @%p bra done;"
       "add.u32 %y, %y, %y; sub.u32 %r0, %r0, 1; bra loop; done:",
       [](U32 x) { return 1U << (x & 7U); }},
  }));
  CAPTURE(body);
  std::vector<U32> values(70);  // The last warp is partly empty.
  std::ranges::generate(values, std::mt19937(GENERATE(1U, 2U)));
  const KernelRun run = run_kernel(body, values);
  std::ranges::transform(values, values.begin(), expected);
  CHECK(run.values == values);
  CHECK(run.defects.empty());
}

TEST_CASE("A shuffle reads another lane of the same warp", "[ptx]") {
  const KernelRun run =
      run_kernel("shfl.sync.bfly.b32 %y, %x, 5, 31, 0xffffffff;", counting_up(64));
  for (U32 thread = 0; thread < 64; ++thread) CHECK(run.values[thread] == (thread ^ 5U));
}

TEST_CASE("An exchange through shared memory is a race without its barrier, and only then",
          "[ptx]") {
  const KernelRun right = run_kernel(reversal("bar.sync 0;"), counting_up(64));
  CHECK(right.defects.empty());
  CHECK((right.values.front() == 63 && right.values.back() == 0));

  const KernelRun wrong = run_kernel(reversal(""), counting_up(64));
  const auto race = std::ranges::find(wrong.defects, DefectKind::race, &protocol::Defect::kind);
  REQUIRE(race != wrong.defects.end());
  CHECK(race->buffer.name == "tile");
  CHECK(std::set{race->actor.lines.at(0).number, race->other.lines.at(0).number} ==
        std::set<U32>{2, 3});
}

TEST_CASE("Each defect is reported at its line, and only some end the kernel", "[ptx]") {
  using enum DefectKind;
  const auto [body, kind, aborted] = GENERATE(table<const char*, DefectKind, std::optional<Abort>>({
      {"st.global.b32 [%data+128], %x;", out_of_bounds, std::nullopt},
      {"ld.global.b32 %y, [%data+2];", misaligned, Abort::misaligned_address},
      {"mov.u64 %rd0, 0; st.global.b32 [%rd0], %x;", wild_pointer, Abort::illegal_address},
      {"ld.shared.b32 %r0, [tile]; add.u32 %y, %r0, 1;", undefined_arithmetic, std::nullopt},
      {"again: add.u32 %y, %y, 1; bra again;", budget_exhausted, Abort::out_of_budget},
      {"trap;", trap, Abort::trap},
      {"add.invented.u32 %y, %x, 1;", unsupported, Abort::unsupported},
  }));
  CAPTURE(body);
  const KernelRun run = run_kernel(body, counting_up(32));
  REQUIRE(run.defects.size() == 1);
  CHECK(run.defects[0].kind == kind);
  CHECK(run.defects[0].actor.lines.at(0).number == 2);
  CHECK(run.aborted == aborted);
}

TEST_CASE("An unsupported instruction that no thread reaches does no harm", "[ptx]") {
  const KernelRun run = run_kernel("setp.gt.u32 %p, %x, 99; @%p invented.u32 %y;", counting_up(32));
  CHECK(run.defects.empty());
  CHECK(run.values == counting_up(32));
}

}  // namespace gpulab::machine
