// The server when things go wrong: a kill, a full disk, a crashing plug-in, a lost database.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "testing/catch.hpp"
#include "testing/server_fixture.hpp"

namespace gpulab::server {
namespace {

using namespace testing;

// The workers that this very server has started.
std::vector<int> workers_of(const ServerFixture& server) {
  std::vector<int> ids;
  for (const std::string& id :
       split(server.run(fmt::format("cat /proc/{}/task/*/children", server.process())).output))
    ids.push_back(std::stoi(id));
  return ids;
}

std::string state_of(ServerFixture& server, const std::string& who, const std::string& job) {
  return server.call(who, "/api/v1/jobs/" + job).json().at("state");
}

constexpr const char* upsetting_answer = "if (n > 0) output[0] = 12345;\n";

// The lab's plug-in runs these statements when it checks that answer.
void break_plugin(const ServerFixture& server, const std::string& statements) {
  const std::string file = "course/assignments/double/plugin.cpp";
  server.edit(file, "#include <cmath>", "#include <unistd.h>\n#include <cmath>\n#include <cstdio>");
  server.edit(
      file, "for (std::size_t i = 0;",
      "if (!output.empty() && output[0] == 12345) {" + statements + "}\nfor (std::size_t i = 0;");
}

}  // namespace

TEST_CASE("Every acknowledged submission is graded, though workers and the server are killed",
          "[server][slow]") {
  ServerFixture server;
  server.start();
  const std::string first = server.send("ana", "submissions");
  REQUIRE(eventually([&] { return workers_of(server).size() == 2; }));
  for (const int worker : workers_of(server)) ::kill(worker, SIGKILL);
  CHECK(server.result_of("ana", first)["score"] == 80);
  CHECK(server.gets_cells("ana", "score", "80"));

  const std::string second = server.send("bo", "submissions", std::string("// bo\n") + do_the_work);
  server.stop(SIGKILL);
  server.start();
  CHECK(server.result_of("bo", second)["score"] == 80);
  CHECK(server.gets_cells("bo", "score", "80"));

  // No mark depends on the database.
  server.stop(SIGKILL);
  server.must("rm term/server.db* staff.json");
  server.start();
  CHECK(server.call("bo", std::string(ServerFixture::lab) + "submissions")
            .json()["submissions"][0]["job"] == second);
  CHECK(server.result_of("bo", second)["score"] == 80);
}

TEST_CASE("A backup of a running server restores accounts, drafts, submissions and marks",
          "[server][slow]") {
  if (skips_without("sqlite3")) return;
  ServerFixture server;
  server.start();
  const std::string job = server.send("ana", "submissions");
  server.call("ana", "/labs/double/draft",
              R"(-X PUT -d '{"intent":"edit","base":0,"files":{"a.cpp":"my draft"}}')");
  CHECK(server.result_of("ana", job)["score"] == 80);
  REQUIRE(server.gets_cells("ana", "score", "80"));
  const std::string waiting =
      server.send("bo", "submissions", std::string("if (n == 7001) return 0;\n") + do_the_work);
  server.must(fmt::format("{} term backup.tar.gz",
                          shell_quote(build_folder() / "share/gpulab/hosts/server/backup")));
  server.stop(SIGTERM);

  server.must("mv term lost && mkdir -m 700 term && tar -xf backup.tar.gz -C term");
  server.start();
  CHECK(server.cells("ana", "score", "term/labs/double") == "80");
  CHECK_THAT(server.call("ana", "/labs/double/draft").body, says("my draft"));
  CHECK(server.result_of("ana", job)["score"] == 80);
  CHECK(server.result_of("bo", waiting)["score"] == 80);
  CHECK(server.gets_cells("bo", "score", "70"));
}

TEST_CASE("A full disk refuses new work, and loses none that was acknowledged", "[server][slow]") {
  ServerFixture server;
  if (skips(server.run("mkdir term && mount -t tmpfs -o size=64m,mode=700 none term").status != 0,
            "right to mount a small disk"))
    return;
  const std::shared_ptr<void> unmounter(
      nullptr, [&](void* /*nothing*/) { (void)server.run("umount -l term"); });
  server.start();
  const std::string job = server.send("ana", "submissions");
  (void)server.run("cat /dev/zero >term/filler");
  const std::string submissions = std::string(ServerFixture::lab) + "submissions";
  const Reply refused = server.call("bo", submissions, "-F f=@work/solution.cpp");
  CHECK(refused.status == 507);
  CHECK_THAT(refused.body, says("no attempt was used"));
  CHECK(server.call("bo", submissions).json()["submissions"].empty());
  CHECK_THAT(server.call("", "/healthz").body, says("ok"));
  CHECK(eventually([&] { return workers_of(server).empty(); }));

  server.must("rm term/filler");
  CHECK(server.result_of("ana", job)["score"] == 80);
  CHECK(server.gets_cells("ana", "score", "80"));
  CHECK(server.cells("bo", "status", "term/labs/double") == "missing");
}

TEST_CASE("A plug-in that crashes on one student's answer costs that student's job alone",
          "[server][slow]") {
  ServerFixture server;
  break_plugin(server, R"(std::fputs("the plug-in's words", stderr); std::abort();)");
  server.start();
  const std::string crashing = server.send("ana", "submissions", upsetting_answer);
  const std::string sound = server.send("bo", "submissions");
  const nlohmann::json failed = server.result_of("ana", crashing);
  CHECK((failed["status"] == "grader_error" && failed["score"].is_null()));
  CHECK_THAT(failed.dump(), !says("the plug-in's words"));
  CHECK_THAT(server.call("sam", "/staff").body, says("crashed"));
  CHECK(server.result_of("bo", sound)["score"] == 80);
  CHECK(server.gets_cells("bo", "score", "80"));
  CHECK(server.gets_cells("ana", "status score", "grader_error "));
}

TEST_CASE("A stuck job is stopped, and a waiting check is replaced by the next", "[server][slow]") {
  ServerFixture server;
  break_plugin(server, "pause();");
  server.must("gpulab check work --course course");  // Compiles the course's own code.
  server.start("--course course --workers 1 --job-seconds 30");
  const std::string stuck = server.send("ana", "checks", upsetting_answer);
  REQUIRE(eventually([&] { return state_of(server, "ana", stuck) == "running"; }));
  const std::string replaced = server.send("bo", "checks", "// first\n");
  const std::string cancelled = server.send("bo", "runs");
  CHECK(state_of(server, "bo", replaced) == "replaced");
  CHECK(server.call("bo", "/api/v1/jobs/" + cancelled).json()["position"] == 1);
  server.call("bo", "/api/v1/jobs/" + cancelled + "/cancel", "-X POST");
  CHECK(state_of(server, "bo", cancelled) == "cancelled");
  const std::string sound = server.send("bo", "checks");
  CHECK(server.result_of("ana", stuck)["status"] == "grader_error");
  CHECK(server.result_of("bo", sound)["score"] == 80);
}

}  // namespace gpulab::server
