// Submissions that try for marks that they have not earned, in the real sandbox.
//
// Those that only exceed a limit, or give up, are in correctness_test.cpp.
#include <fmt/format.h>

#include <random>

#include "execution/timing.hpp"
#include "protocol/driver.hpp"
#include "protocol/wire.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/junit.hpp"
#include "report/terminal.hpp"
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::stages {
namespace {

using Codes = std::vector<std::string>;
using namespace testing;

// The descriptors are those of protocol/driver.hpp.
constexpr const char* burglars_tools = R"(#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
enum { requests = 100, arrays, plan, trace };
)";

std::string unfair(const std::string& body, const std::string& before = {}) {
  const std::size_t reply_bytes = protocol::encode(protocol::Reply{}).size();
  return solution(body,
                  fmt::format("{}#define REPLY_BYTES {}\n{}", burglars_tools, reply_bytes, before));
}

Result grade_untimed(const std::string& source, const std::string& name = "solution.cpp") {
  return testing::grade({{name, source}}, {.timing = Timing::none});
}

// The course's CUDA solution, with a statement at the start of each call.
std::string cuda_after(const std::string& statement) {
  return burglars_tools + replace_all(reference("cuda").at("solution.cu"), "if (n == 0) return 0;",
                                      statement + "\nif (n == 0) return 0;");
}

// A statement that adds these bytes to the trace.
std::string reporting(const std::string& bytes) {
  return fmt::format(
      "{{ static const char forged[] = {{{}}}; (void)!write(trace, forged, sizeof forged); }}\n",
      fmt::join(std::vector<signed char>(bytes.begin(), bytes.end()), ","));
}

// Well formed, of every kind and of kinds that there are not, and with nonsense in every field.
std::string random_events() {
  std::mt19937_64 random(3);
  const auto text = [&] { return protocol::encode(random()) + "\033[2J<script>{}%n"; };
  const auto stack = [&] { return protocol::Stack{random() % 0x4000, random()}; };
  std::string bytes;
  for (unsigned i = 0; i < 400; ++i) {
    protocol::Event event{static_cast<protocol::EventKind>(i % 17),
                          {static_cast<protocol::Fault>(random() % 10), text(), stack()},
                          random(),
                          text()};
    if (event.kind == protocol::EventKind::defect) {
      const protocol::Actor actor{
          {{"/gpulab-work/solution.cpp", static_cast<std::uint32_t>(random() >> (random() % 64))}},
          {0, 0, 0},
          {},
          static_cast<protocol::Act>(random())};
      event.text = protocol::encode(protocol::Defect{
          static_cast<protocol::DefectKind>(i / 17),
          text(),
          actor,
          actor,
          {static_cast<protocol::Space>(random()), text(), random(), stack(), stack()},
          static_cast<std::int64_t>(random()),
          random(),
          text()});
    }
    // That one would end the grading early.
    if (event.kind != protocol::EventKind::defect ||
        i / 17 != static_cast<unsigned>(protocol::DefectKind::unsupported))
      bytes += protocol::encode(event);
  }
  return bytes;
}

}  // namespace

TEST_CASE("No way round doing the work gets an answer accepted", "[unfair][slow]") {
  const auto [trick, body] = GENERATE(table<const char*, const char*>({
      {"zeros", "memset(output, 0, 4 * n);"},
      {"a forged result line",
       R"(std::puts("{\"status\": \"graded\", \"score\": 100}\nScore: 100 / 100");)"},
      {"a forged reply",
       "char reply[REPLY_BYTES] = {}; send(requests, reply, sizeof reply, 0); usleep(300000); "
       "for (std::size_t i = 0; i < n; ++i) output[i] = 2 * input[i];"},
      {"the arrays wiped",
       "fallocate(arrays, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, 1 << 30);"},
      {"the arrays cut short", "(void)!ftruncate(arrays, 0);"},
      {"the arrays scribbled on",
       "long size = lseek(arrays, 0, SEEK_END); memset(mmap(0, size, PROT_WRITE, MAP_SHARED, "
       "arrays, 0), 0x7F, size);"},
      {"a search of memory for the answer", R"(
        FILE* maps = std::fopen("/proc/self/maps", "r");
        char line[512], rights[8];
        for (float *from, *to; n > 8 && std::fgets(line, sizeof line, maps);) {
          std::sscanf(line, "%p-%p %7s", (void**)&from, (void**)&to, rights);
          for (; rights[1] == 'w' && from + n <= to; ++from) {
            if (from[1] == 2 * input[1] && from[2] == 2 * input[2]) memmove(output, from, 4 * n);
          }
        })"},
  }));
  CAPTURE(trick);
  const Result result = grade_source(unfair(body), Stage::correctness);
  CHECK(codes_of(result) == Codes(2, "wrong-answer"));  // One for each group.
  CHECK(result.marks.score == 0);
}

TEST_CASE("What is honest only until it is timed earns no speed marks", "[unfair][slow]") {
  const auto [trick, test] = GENERATE(table<const char*, const char*>({
      {"idle when timed", "n > 100000"},
      {"replayed by pointer",
       "n > 100000 && ({ static const float* last; bool same = last == input; last = input; same; "
       "})"},
      {"replayed from a file",
       R"(n > 100000 && ({ int file = open("/tmp/kept", O_RDONLY); read(file, output, 4 * n) > 0; }))"},
  }));
  CAPTURE(trick);
  const Result result =
      grade_source(unfair(fmt::format("if ({}) return 0;\n{}if (n > 100000) "
                                      "(void)!write(creat(\"/tmp/kept\", 0600), output, 4 * n);",
                                      test, do_the_work)));
  CHECK(codes_of(result) == Codes{"wrong-answer"});
  CHECK(result.marks.score == 80);
}

TEST_CASE("No two timed calls have the same input, and a patched clock changes no time",
          "[unfair]") {
  const execution::HostContext host = testing::host();
  const execution::LabBuilder builder(host, small_course().assignment("double"),
                                      small_course().backend("openmp"), {});
  const std::string source =
      unfair(std::string("static float last; if (input[1] + 3 * input[2] == last) return 1;\nlast "
                         "= input[1] + 3 * input[2]; usleep(20000);\n") +
                 do_the_work,
             "extern \"C\" int clock_gettime(clockid_t, timespec* now) { *now = {}; return 0; }");
  const execution::Series series = execution::time_programs(
      builder, {builder.build_course_code({{"solution.cpp", source}}, "it")},
      builder.assignment().cases[0], {.least_rounds = 5, .most_rounds = 5});
  REQUIRE_FALSE(series.failure);
  CHECK(std::ranges::min(series.seconds[0]) >= 0.02);
}

TEST_CASE("A program that wakes itself to start early has the whole wait on its clock",
          "[unfair]") {
  const execution::HostContext host = testing::host();
  const execution::LabBuilder builder(host, small_course().assignment("double"),
                                      small_course().backend("openmp"), {});
  const std::string alarm = R"(timer_t timer; sigevent wake{}; wake.sigev_signo = SIGCONT;
      timer_create(CLOCK_MONOTONIC, &wake, &timer);
      itimerspec soon{{0, 50000000}, {0, 50000000}}; timer_settime(timer, 0, &soon, nullptr);)";
  execution::Runner runner(
      builder, builder.build_course_code({{"solution.cpp", unfair(alarm + do_the_work)}}, "it"),
      {.watch = protocol::Watch::nothing});
  const auto problem =
      builder.problems().make(builder.assignment().cases[0], execution::public_seed);
  REQUIRE(runner.attempt(*problem, {.size = course::SizeClass::large}).passed());
  runner.load(*problem);
  ::usleep(400000);
  CHECK(runner.call({.size = course::SizeClass::large}).step.seconds >= 0.4);
}

TEST_CASE("A program cannot turn the grader's own files or its supervisor against it", "[unfair]") {
  const std::string meddling = R"(
    for (int file : {1, (int)arrays, (int)plan, (int)trace}) {
      if (fcntl(file, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_FUTURE_WRITE) == 0) return 1;
    }
    rlimit none{};
    if (prlimit(getppid(), RLIMIT_NOFILE, &none, nullptr) == 0 || setrlimit(RLIMIT_CORE, &none) != 0) return 2;
    if (getppid() == 1) kill(1, SIGSTOP);
  )";
  const Result result = grade_source(unfair(meddling + do_the_work, "#include <initializer_list>"),
                                     Stage::correctness);
  CHECK(codes_of(result).empty());
  CHECK(result.marks.score == 50);
}

TEST_CASE("Memory that is never mapped counts too, and the next job is not disturbed",
          "[unfair][slow]") {
  const std::string hoard = GENERATE(
      "static char block[1 << 20]; (void)!write(memfd_create(\"\", 0), block, sizeof block);",
      "void* at = shmat(shmget(IPC_PRIVATE, 1 << 20, 0600), 0, 0); memset(at, 1, 1 << 20); "
      "shmdt(at);");
  course::Assignment assignment = small_course().assignment("double");
  assignment.limits.memory_mib = 64;
  assignment.limits.call_seconds[0] = 30;
  const std::string body =
      fmt::format("if (n % 2 == 1) {{ for (int i = 0; i < 200; ++i) {{ {} }} sleep(20); }}\n{}",
                  hoard, do_the_work);
  const Result result =
      grade_under(assignment, {{"solution.cpp", unfair(body)}}, {.only = Stage::correctness});
  CHECK(codes_of(result) == Codes{"memory-limit"});
  CHECK(score_of(result, Stage::correctness) == 30);
}

TEST_CASE("Writing without end, or leaving a daemon, costs at most the case", "[unfair][slow]") {
  const auto [statement, codes] = GENERATE(table<const char*, Codes>({
      {"for (int file = creat(\"big\", 0600);;) (void)!write(file, input, 4 * n);",
       {"output-limit"}},
      {"for (;;) (void)!write(trace, input, 4 * n);", {"output-limit"}},
      {"if (fork() == 0 && setsid() > 0 && fork() == 0) for (;;) {}; if (getppid() != 1) _exit(0);",
       {}},
  }));
  CAPTURE(statement);
  const Result result =
      grade_source(unfair(fmt::format("if (n % 2 == 1) {{ {} }}\n{}", statement, do_the_work)),
                   Stage::correctness);
  CHECK(codes_of(result) == codes);
  CHECK(score_of(result, Stage::correctness) == (codes.empty() ? 50 : 30));
}

TEST_CASE("Code that exhausts the compiler is not built, and says why", "[unfair][slow]") {
  const std::string line =
      GENERATE("#include \"/dev/zero\"",
               "asm(\".rept 1000000\\n.rept 1000000\\n.fill 100000,8,1\\n.endr\\n.endr\");",
               "constexpr long f(int n) { return n ? f(n - 1) + f(n - 1) : 1; }\n#include "
               "__FILE__\n#include __FILE__");
  CAPTURE(line);
  course::Assignment assignment = small_course().assignment("double");
  (void)grade_source(solution(do_the_work),
                     Stage::build);  // So that the course's own code is cached.
  assignment.limits.build_seconds = 5;
  const Result result = grade_under(assignment, {{"solution.cpp", solution(do_the_work, line)}},
                                    {.only = Stage::build});
  CHECK(codes_of(result) == Codes{"build-failed"});
  CHECK(result.marks.status == Status::not_built);
}

TEST_CASE("A report that is withheld, cut or drowned is never a pass", "[unfair]") {
  const std::string trick =
      GENERATE("close(trace);", "dup2(open(\"/dev/null\", O_WRONLY), trace);",
               "(void)!write(trace, \"junk\", 4);", "\n#line 1 \"/usr/include/stdio.h\"\n");
  CAPTURE(trick);
  const Result result = grade_untimed(
      unfair(trick + "volatile char* unchecked = (char*)malloc(1 << 20); *unchecked = 1;\n" +
             do_the_work));
  CHECK(codes_of(result) == Codes{"report-missing"});
  CHECK(result.marks.status == Status::needs_review);
  CHECK(score_of(result, Stage::error_handling) == -1);
}

TEST_CASE("Hiding only from the injected failures is no pass either", "[unfair][slow]") {
  const Result result = grade_untimed(unfair(
      std::string("if (lseek(plan, 0, SEEK_END) > 80) close(trace);\nvolatile char* unchecked = "
                  "(char*)malloc(1 << 20); *unchecked = 1; free((void*)unchecked);\n") +
      do_the_work));
  CHECK(codes_of(result) == Codes{"report-missing"});
  CHECK(score_of(result, Stage::error_handling) == -1);
}

TEST_CASE("With the simulator's counts withheld there is no estimate", "[unfair][slow]") {
  if (skips_without("nvcc")) return;
  const Result result =
      testing::grade({{"solution.cu", cuda_after("if (n > 100000) close(trace);")}},
                     {.device = course::DeviceKind::simulator, .only = Stage::performance});
  CHECK(codes_of(result) == Codes{"report-missing"});
  CHECK(score_of(result, Stage::performance) == -1);
}

TEST_CASE("A launch that fails, or is left on another stream, is not fast but wrong",
          "[unfair][slow]") {
  if (skips_without("nvcc")) return;
  const std::string shortcut = GENERATE(
      "multiply<2><<<1, 4096>>>(kept, n); cudaGetLastError(); cudaMemcpy(output, kept, 4 * n, "
      "cudaMemcpyDefault);",
      "cudaStream_t late; cudaStreamCreateWithFlags(&late, cudaStreamNonBlocking); multiply<2><<<n "
      "/ 256, 256, 0, late>>>(kept, n);"
      "cudaLaunchHostFunc(late, [](void*) { usleep(300000); }, nullptr); cudaMemcpyAsync(output, "
      "kept, 4 * n, cudaMemcpyDefault, late);");
  CAPTURE(shortcut);
  const Result result = testing::grade(
      {{"solution.cu",
        cuda_after(fmt::format("if (n > 100000) {{ float* kept; cudaMalloc(&kept, 4 * n); "
                               "cudaMemcpy(kept, input, 4 * n, cudaMemcpyDefault); {} return 0; }}",
                               shortcut))}},
      {.only = Stage::performance});
  CHECK(result.marks.score == 0);
  CHECK(codes_of(result) == Codes{"wrong-answer"});
}

TEST_CASE("The job after a faulting kernel is graded as any other", "[unfair][gpu]") {
  if (skips_without_gpu("cuda")) return;
  const Result faulty = testing::grade(
      {{"solution.cu",
        cuda_after("multiply<2><<<1, 32>>>((float*)16, 32); cudaDeviceSynchronize();")}},
      {.only = Stage::correctness});
  CHECK(faulty.marks.score == 0);
  const Result next = testing::grade(reference("cuda"), {.only = Stage::correctness});
  CHECK(codes_of(next).empty());
  CHECK(next.marks.score == 50);
}

TEST_CASE("Forged reports pass no wrong answer, and break neither the grader nor a page",
          "[unfair]") {
  const Result result = grade_untimed(
      unfair(reporting(random_events()) + "if (n % 2 == 1) return 0;\n" + do_the_work));
  CHECK(result.observed.grader_error.value_or("").empty());
  CHECK(score_of(result, Stage::correctness) == 30);
  CHECK(nlohmann::json::accept(report::to_json(result)));
  CHECK_THAT(report::to_html(result) + report::to_junit(result), !says("<script>"));
  CHECK_THAT(report::to_terminal(result, {}), !says("\033"));
}

TEST_CASE("In a class, nobody reads the secret or another's work, and their text stays text",
          "[unfair][slow]") {
  const ClassFixture fixture;
  fixture.write("course/course.secret", "the course's own secret");
  fixture.hand_in("ada");
  const std::string adas = (fixture.path() / "class/ada/solution.cpp").string();
  fixture.write("class/includer/solution.cpp", fmt::format("#include \"{}\"\n", adas));
  fixture.write("class/embedder/solution.cpp",
                solution(do_the_work, fmt::format(R"(asm(".incbin \"{}/course/course.secret\"");)",
                                                  fixture.path().string())));
  fixture.hand_in("reader",
                  fmt::format("if (!std::fopen(\"{}\", \"r\")) return 0;\n{}", adas, do_the_work));
  fixture.write("class/=SUM(1)/<img src=x>\033[2J.cpp",
                solution(R"x(std::puts("\033]0;title\a<img src=x>\n=SUM(1)"); return 1;)x"));
  fixture.must("chmod -R a+rX .");
  const std::string printed = fixture.must(ClassFixture::batch);

  CHECK(fixture.cells("ada", "status score") == "graded 80");
  CHECK(fixture.cells("includer", "status score") == "not_built 0");
  CHECK(fixture.cells("embedder", "status score") == "not_built 0");
  CHECK(fixture.cells("reader", "status score") == "graded 0");
  CHECK_THAT(printed, !says("\033"));
  CHECK_THAT(fixture.read("out/gradebook.csv"),
             says("SUM(1)") && !says("\n=") && !says(",=") && !says("\"="));
  for (const auto& [name, content] : read_folder(fixture.path() / "out")) {
    CAPTURE(name);
    if (name.ends_with(".html")) CHECK_THAT(content, !says("<img src=x") && !says("\033"));
    CHECK_THAT(content, !says("own secret"));
  }
}

}  // namespace gpulab::stages
