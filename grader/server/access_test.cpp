// Who sees what. The table below must have every route, and each is tried as each kind of caller.
#include <fmt/format.h>

#include <csignal>

#include "server/site.hpp"
#include "support/archive.hpp"
#include "testing/catch.hpp"
#include "testing/server_fixture.hpp"

namespace gpulab::server {
namespace {

using testing::Reply;
using testing::says;
using testing::ServerFixture;

// For nobody, another student, the owner, a marker and the lecturer.
using Statuses = std::array<int, 5>;

struct Expected {
  const char* route = "";
  Statuses statuses{};
  const char* options = "";
};

constexpr Statuses for_all{200, 200, 200, 200, 200};
constexpr Statuses for_members{401, 200, 200, 200, 200};
constexpr Statuses for_owner{401, 404, 200, 200, 200};
constexpr Statuses for_staff{401, 403, 403, 200, 200};
constexpr Statuses for_lecturer{401, 403, 403, 403, 200};
constexpr Statuses moves_staff_on{401, 403, 403, 303, 303};
constexpr Statuses takes_work{401, 202, 202, 202, 202};
constexpr Statuses takes_submission{401, 202, 202, 403, 403};
// The owner's job is a submission, which has none of these things. The answer's message shows
// whether the caller got as far as that.
constexpr Statuses lacks_it{401, 404, 404, 404, 404};
constexpr const char* work = "-F file=@broken.cpp";

constexpr std::array access_table{
    Expected{"GET /healthz", for_all},
    Expected{"GET /static/{*}", for_all},
    Expected{"GET /join/{token}", {401, 401, 401, 401, 401}},
    Expected{"GET /api/v1/labs", for_members},
    Expected{"GET /api/v1/labs/{lab}/submissions", for_members},
    Expected{"GET /api/v1/jobs/{job}", for_owner},
    Expected{"GET /api/v1/jobs/{job}/profile", lacks_it},
    Expected{"POST /api/v1/jobs/{job}/cancel", {401, 404, 409, 409, 409}},
    Expected{"GET /", for_members},
    Expected{"GET /labs/{lab}/handout/", for_members},
    Expected{"GET /labs/{lab}/handout/{file}", for_members},
    Expected{"GET /labs/{lab}", for_members},
    Expected{"GET /labs/{lab}/drafts/{version}", {401, 404, 200, 404, 404}},
    Expected{"GET /labs/{lab}/draft", for_members},
    Expected{"PUT /labs/{lab}/draft", for_members, R"(-d '{"intent":"keep","base":0,"files":{}}')"},
    Expected{"GET /labs/{lab}/templates/{backend}", for_members},
    Expected{"POST /labs/{lab}/unpack", for_members, work},
    Expected{"GET /labs/{lab}/submissions", for_members},
    Expected{"GET /labs/{lab}/feedback", {401, 404, 404, 404, 404}},
    Expected{"GET /labs/{lab}/marks", for_members},
    Expected{
        "POST /labs/{lab}/regrade", {401, 404, 404, 404, 404}, "-F section=Safety -F reason=x"},
    Expected{"GET /labs/{lab}/leaderboard", for_members},
    Expected{"GET /labs/{lab}/own-computer", for_members},
    Expected{"POST /labs/{lab}/folder", for_members, "-F backend=openmp"},
    Expected{"POST /labs/{lab}/notebook", for_members, "-F backend=openmp"},
    Expected{"GET /jobs/{job}", for_owner},
    Expected{"GET /jobs/{job}/panel", for_owner},
    Expected{"GET /jobs/{job}/report", for_owner},
    Expected{"GET /jobs/{job}/picture", lacks_it},
    Expected{"GET /jobs/{job}/profile", lacks_it},
    Expected{"GET /jobs/{job}/archive", for_owner},
    Expected{"POST /jobs/{job}/cancel", {401, 404, 409, 409, 409}},
    Expected{"GET /staff", for_staff},
    Expected{"GET /staff/labs/{lab}", for_staff},
    Expected{"GET /staff/labs/{lab}/student", for_staff},
    Expected{"GET /staff/labs/{lab}/feedback", for_staff},
    Expected{"GET /staff/labs/{lab}/gradebook.csv", for_staff},
    Expected{"GET /staff/labs/{lab}/queue", for_staff},
    Expected{"POST /staff/labs/{lab}/next", moves_staff_on, "-F among=later"},
    Expected{"POST /staff/labs/{lab}/claim", for_staff},
    Expected{"POST /staff/labs/{lab}/names", moves_staff_on},
    // The edit is allowed, but has no page's version.
    Expected{"POST /staff/labs/{lab}/student",
             {401, 403, 403, 409, 409},
             "-F sheet=comments.csv -F cell:text=x"},
    Expected{"GET /staff/labs/{lab}/document", {401, 403, 403, 404, 404}},
    Expected{"GET /staff/labs/{lab}/similar", for_staff},
    Expected{"GET /staff/labs/{lab}/rubric", for_staff},
    Expected{"GET /staff/labs/{lab}/log", for_staff},
    Expected{"POST /staff/labs/{lab}/propose", for_lecturer,
             "-F sheet=waivers.csv -F 'cell:student=*' -F cell:code=leak -F cell:reason=x"},
    Expected{"POST /staff/labs/{lab}/confirm", {401, 403, 403, 409, 409}},
    Expected{"GET /staff/labs/{lab}/settings", for_lecturer},
    Expected{"POST /staff/labs/{lab}/upload", for_lecturer, "-F file=@term/staff/roster.csv"},
    Expected{"POST /staff/labs/{lab}/grade-again", {401, 403, 403, 403, 303}},
    Expected{"GET /staff/term", for_lecturer},
    Expected{"POST /staff/term/propose", {401, 403, 403, 403, 409}, "-F sheet=policy.csv"},
    Expected{"POST /staff/term/upload", for_lecturer, "-F file=@term/staff/roster.csv"},
    Expected{"POST /staff/term/confirm", {401, 403, 403, 403, 409}},
    Expected{"POST /staff/term/invitations", for_lecturer},
    Expected{"GET /staff/term/gradebook.csv", for_lecturer},
    Expected{"POST /staff/term/export", for_lecturer, "-F platform=moodle"},
    Expected{"GET /staff/term/export/{platform}", for_lecturer},
    Expected{"POST /api/v1/labs/{lab}/checks", takes_work, work},
    Expected{"POST /api/v1/labs/{lab}/runs", takes_work, work},
    Expected{"POST /api/v1/labs/{lab}/submissions", takes_submission, work},
    Expected{"POST /labs/{lab}/checks", takes_work, work},
    Expected{"POST /labs/{lab}/runs", takes_work, work},
    Expected{"POST /labs/{lab}/submissions", takes_submission, work},
    Expected{"POST /sign-out", {401, 303, 303, 303, 303}},
};

Reply try_route(ServerFixture& server, const Expected& row, const std::string& who,
                const std::string& job) {
  const std::vector<std::string> words = split(row.route);
  std::string path = words[1];
  for (const auto& [name, value] : std::map<std::string, std::string>{{"{lab}", "double"},
                                                                      {"{job}", job},
                                                                      {"{*}", "site.css"},
                                                                      {"{token}", "0123"},
                                                                      {"{file}", "double.hpp"},
                                                                      {"{version}", "1"},
                                                                      {"{platform}", "moodle"},
                                                                      {"{backend}", "openmp"}})
    path = replace_all(path, name, value);
  if (path.starts_with("/staff/labs/")) path += "?id=ana";
  Reply reply = server.call(who, path, fmt::format("-X {} {}", words[0], row.options));
  if (!reply.body.starts_with("PK")) return reply;
  std::string unpacked;
  for (ArchiveReader zip = ArchiveReader::of_bytes(reply.body); zip.next();)
    unpacked += zip.content(1U << 20U).value_or("");
  reply.body = unpacked;
  return reply;
}

}  // namespace

TEST_CASE("The table of who sees what has every route", "[server]") {
  CHECK(routes().size() == access_table.size());
  for (const Route& route : routes()) {
    const std::string name = fmt::format("{} {}", route.method, route.path);
    CAPTURE(name);
    CHECK(std::ranges::count(access_table, name, &Expected::route) == 1);
  }
}

TEST_CASE("Each route answers only those who may use it, and gives no secret away", "[server]") {
  ServerFixture server;
  server.edit("course/reference/double/openmp/solution.cpp", "int setup",
              "// reference's words\nint setup");
  server.write("broken.cpp", "#error\n");
  server.start();
  // It passes every public case and fails a secret one, so its real mark is 70.
  const std::string job = server.send(
      "ana", "submissions",
      std::string("if (n == 7001) return 0; // private words <b>\n") + testing::do_the_work);
  server.call("ana", "/labs/double/draft",
              R"(-X PUT -d '{"intent":"edit","base":0,"files":{"a.cpp":"private words"}}')");
  CHECK(server.result_of("ana", job)["scope"] == "public");
  REQUIRE(server.gets_cells("ana", "score", "70"));
  server.write("term/labs/double/staff/comments.csv",
               "student,line,text\nana,3,marker's words <b>\n");
  REQUIRE(testing::eventually(
      [&] { return server.call("sam", "/staff/labs/double/gradebook.csv").status == 200; }));

  const std::array<std::string, 5> callers{"", "bo", "ana", "mo", "sam"};
  for (const Expected& row : access_table) {
    for (std::size_t i = 0; i < callers.size(); ++i) {
      const Reply reply = try_route(server, row, callers.at(i), job);
      CAPTURE(row.route, callers.at(i), reply.body.substr(0, 300));
      CHECK(reply.status == row.statuses.at(i));
      CHECK_THAT(reply.headers, says("Content-Security-Policy: default-src 'none'"));
      if (contains(reply.headers, "text/html")) CHECK_THAT(reply.body, !says("words <b>"));
      if (row.statuses == lacks_it && contains(row.route, "{job}"))
        CHECK(contains(reply.body, "no such job") == (i == 1));
      if (i < 3) CHECK_THAT(reply.body, !says("n=7001") && !says("70 / 80") && !says("s words"));
      if (i < 4) CHECK_THAT(reply.body, !says("n=16384") && !says("own secret"));
      if (i < 2) CHECK_THAT(reply.body, !says("private words") && !says(job));
    }
  }

  server.write("term/labs/double/staff/policy.csv",
               "setting,value\ntime zone,UTC\nopens,2099-01-01\n");
  for (const Expected& row : access_table) {
    const Reply reply = try_route(server, row, "ana", job);
    CAPTURE(row.route);
    CHECK_THAT(reply.body, !says("Double it"));
    if (contains(row.route, "{lab}") || contains(row.route, "{job}"))
      CHECK(reply.status == (contains(row.route, "/staff") ? 403 : 404));
  }
  CHECK(server.call("sam", "/labs/double").status == 200);
}

TEST_CASE("A secret case's data file is in no download, and no run can name it", "[server][slow]") {
  ServerFixture server;
  const std::string plugin = "course/assignments/double/plugin.cpp";
  server.edit(plugin, "#include <random>", "#include <fstream>\n#include <random>");
  server.edit(plugin, "for (float& value",
              "if (values.size() == 7001) "
              "std::ifstream(\"datasets/double/hidden.txt\").get();\nfor (float& value");
  server.write("course/datasets/double/hidden.txt", "hidden words");
  server.write("course/datasets/double/example.txt", "example words");
  server.start();
  Reply folder;
  REQUIRE(testing::eventually([&] {
    folder = try_route(server, {"POST /labs/{lab}/folder", {}, "-F backend=openmp"}, "ana", "");
    return folder.status != 503;
  }));
  CHECK_THAT(folder.body, says("example words") && !says("hidden"));
  CHECK_THAT(server.call("ana", "/labs/double/notebook", "-F backend=openmp").body,
             says("example.txt") && !says("hidden"));
  CHECK_THROWS_WITH(server.send("ana", "runs?case=n=7001"), says("only its own public test cases"));
  CHECK_THROWS_WITH(server.send("ana", "runs?case=n=7002"), says("only its own public test cases"));
}

TEST_CASE("A page needs a session and its form's token, and the API a token", "[server]") {
  ServerFixture server;
  server.write("proxy-secret", std::string(32, 's'));
  server.start("--course course --proxy-secret proxy-secret --url https://gpu.example.edu");
  const std::string token = server.token_of("ana");
  CHECK_THAT(server.read("students.json"), says("https://gpu.example.edu/join/" + token));
  CHECK(server.run("grep -rq " + token + " term").status == 1);

  const Reply joined = server.call("", "/join/" + token);
  CHECK_THAT(joined.headers, says("HttpOnly; SameSite=Lax; Secure"));
  const std::string cookie = "-b " + joined.headers.substr(joined.headers.find(session_cookie), 63);
  CHECK(server.call("", "/", cookie).status == 200);
  CHECK(server.call("", "/labs/double/submissions", cookie + " -F f=@work/solution.cpp").status ==
        403);
  CHECK(server.call("", "/api/v1/labs", cookie).status == 401);
  CHECK(server.call("", "/", "-H 'Authorization: Bearer " + token + "'").status == 401);
  CHECK(server.call("", "/static/../layout.html").status == 404);

  const auto from_proxy = [&](const std::string& user, const std::string& secret) {
    return server
        .call("", "/", fmt::format("-H 'X-Gpulab-User: {}' -H 'X-Gpulab-Secret: {}'", user, secret))
        .status;
  };
  const std::string secret = server.read("proxy-secret");
  server.write("term/staff/roster.csv", "student,email\nana,\nbo,\n4411,cy@example.edu\n");
  CHECK(from_proxy("CY@example.edu", secret) == 200);
  CHECK(from_proxy("ana", secret) == 200);
  CHECK(from_proxy("ana", "") == 401);
  CHECK(from_proxy("ana", secret + "x") == 401);
  CHECK(from_proxy("stranger", secret) == 403);

  server.must("gpulab invite term ana --revoke");
  CHECK(server.call("ana", "/api/v1/labs").status == 401);
  CHECK(server.call("", "/", cookie).status == 401);
  CHECK(from_proxy("ana", secret) == 403);
  CHECK_THAT(server.must("gpulab invite term"), says("4411\t") && !says("ana"));
  CHECK_THAT(server.run("gpulab invite term bo --staff").output, says("bo is a student"));

  server.stop(SIGTERM);
  server.start();
  CHECK(from_proxy("bo", secret) == 401);
  CHECK(from_proxy("bo", "") == 401);
}

}  // namespace gpulab::server
