// The server as its students and staff use it, through the API.
#include <fmt/format.h>

#include <csignal>

#include "server/drafts.hpp"
#include "support/hash.hpp"
#include "testing/catch.hpp"
#include "testing/server_fixture.hpp"

namespace gpulab::server {

using namespace testing;

TEST_CASE("A submission gets a receipt, a public result and a mark, which is shown once released",
          "[server]") {
  ServerFixture server;
  server.start();
  CHECK((fs::status(server.path() / "term").permissions() & fs::perms::all) ==
        fs::perms::owner_all);
  CHECK(server.call("ana", "/api/v1/labs").json() ==
        Json::parse(R"({"labs": [{"id": "double", "title": "Double it", "deadline": null}]})"));

  server.write("work/solution.cpp",
               solution(std::string("if (n == 7001) return 0;\n") + do_the_work));
  server.write("work/report.md", "My write-up.\n");
  server.must("tar czf work.tgz work");
  const std::string submissions = std::string(ServerFixture::lab) + "submissions";
  const Json receipt = server.call("ana", submissions, "--data-binary @work.tgz").json();
  const std::string job = receipt.at("job");
  CHECK(receipt["sha256"] == digest(server.read("work.tgz")));
  CHECK(server.read("term/labs/double/collected/" + job + ".tar.gz") == server.read("work.tgz"));
  CHECK(server.call("ana", submissions).json()["submissions"][0]["received"] ==
        receipt["received"]);
  CHECK(server.result_of("ana", job)["score"] == 80);
  REQUIRE(server.gets_cells("ana", "status score", "graded 70"));
  CHECK(server.cells("bo", "status", "term/labs/double") == "missing");

  // The same work has its result at once.
  const Json again =
      server.call("ana", std::string(ServerFixture::lab) + "checks", "--data-binary @work.tgz")
          .json();
  CHECK(again["position"] == 0);
  CHECK_THAT(
      server
          .call("ana", "/api/v1/jobs/" + again["job"].get<std::string>(), "-H 'Accept: text/plain'")
          .body,
      says("Score: 80 / 80"));

  // The term has the rules for lateness, and the lab its deadline. The time of receipt counts.
  server.write("term/staff/policy.csv", "setting,value\ntime zone,UTC\nlate percent per day,100\n");
  server.write("term/labs/double/staff/policy.csv",
               "setting,value\ndeadline,2001-01-01 10:00\nmarks released,yes\n");
  REQUIRE(server.gets_cells("ana", "score", "0"));
  server.write("term/labs/double/staff/extensions.csv",
               "student,deadline\nana," + receipt["received"].get<std::string>() + "\n");
  REQUIRE(server.gets_cells("ana", "score", "70"));
  CHECK(eventually([&] { return contains(server.call("ana", "/").body, "Mark: 70 / 80"); }));
  const Json released = server.result_of("ana", job);
  CHECK((released["scope"] == "all" && released["score"] == 70));
  CHECK_THAT(released.dump(), says("n=7001") && !says("n=16384") && !says("seed\""));
  CHECK_THAT(server.call("ana", "/labs/double/feedback").body, says("70 / 80"));

  // A broken sheet is reported, and the last good rules stay.
  server.write("term/labs/double/staff/policy.csv", "setting,value\ndeadline,soon\n");
  CHECK_THAT(server.call("sam", "/staff").body, says("policy.csv, row 2"));
  CHECK(server.call("ana", "/labs/double/feedback").status == 200);
  server.write("term/labs/double/staff/policy.csv", "setting,value\n");
  server.write("term/labs/double/staff/extensions.csv", "student,deadline\n");
  server.stop(SIGTERM);
  CHECK_THAT(server.must("gpulab batch double --out term/labs/double --course course"),
             says("0 submissions graded now, 1 before"));
  CHECK_THAT(server.must("gpulab replay term/labs/double ana"), says("Every section has the mark"));
}

TEST_CASE("A bad upload is refused with its cause, and uses no attempt", "[server]") {
  ServerFixture server;
  server.write("term/staff/policy.csv", "setting,value\nmost attempts,1\n");
  server.start();
  server.write("work/solution.cpp", "#error\n");
  server.write("cut-form",
               "--xx\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.cpp\"\r\n\r\nint "
               "setup() { return");
  server.must(
      "head -c 300000 /dev/urandom >work/z.pdf && tar czf whole.tgz work/solution.cpp work/z.pdf "
      "&& head -c 200000 whole.tgz >cut.tgz && "
      "tar cf essay.tar work/z.pdf && touch empty && truncate -s 33M large && truncate -s 200M "
      "zeros && tar czf bomb.tgz zeros && "
      "tar cPf escapes.tar --transform 's,^,../,' work/solution.cpp");
  const std::string submissions = std::string(ServerFixture::lab) + "submissions";
  for (const auto& [options, status, words] :
       std::vector<std::tuple<std::string, int, std::string>>{
           {"--data-binary @empty", 400, "is empty"},
           {"--data-binary @cut.tgz", 400, "damaged"},
           {"--data-binary @work/solution.cpp", 400, "zip or tar"},
           {"--data-binary @essay.tar", 400, "no .cu or .cpp file"},
           {"--data-binary @escapes.tar", 400, "leads out"},
           {"--data-binary @bomb.tgz", 413, "unpacks to more"},
           {"--data-binary @large", 413, "32 MiB"},
           {"--data-binary @large -H 'Expect:' -H 'Transfer-Encoding: chunked'", 413, "32 MiB"},
           {"-F note=hello", 400, "is empty"},
           {"-F 'f=@work/solution.cpp;filename=../a.cpp'", 400, "cannot be a file's name"},
           {"-F f=@work/solution.cpp -F g=@work/solution.cpp", 400, "Two files"},
           {"-H 'Content-Type: multipart/form-data; boundary=xx' --data-binary @cut-form", 400,
            "form is damaged"}}) {
    const Reply reply = server.call("ana", submissions, options);
    CAPTURE(options);
    CHECK(reply.status == status);
    CHECK_THAT(reply.json()["message"].get<std::string>(), says(words));
  }
  CHECK(server.call("ana", submissions).json()["submissions"].empty());
  CHECK(server.call("ana", submissions, "--data-binary @whole.tgz").status == 202);
  CHECK_THAT(server.call("ana", submissions, "--data-binary @whole.tgz").body,
             says("none is left"));

  const std::string flood =
      server.must(fmt::format("curl -s --noproxy '*' -H 'Authorization: Bearer {}' -d x -w "
                              "'%{{http_code}} ' -o /dev/null '{}{}checks?[1-130]'",
                              server.token_of("bo"), server.url(), ServerFixture::lab));
  CHECK_THAT(flood, says("400 429"));
  CHECK(server.call("bo", submissions, "--data-binary @whole.tgz").status == 202);
}

TEST_CASE(
    "Run shows what the program prints, and only on a case that is no larger than a public one",
    "[server]") {
  ServerFixture server;
  server.start();
  const std::string body = std::string("std::printf(\"<i>%zu\\n\", n);\n") + do_the_work;
  REQUIRE(eventually([&] {
    return server.call("ana", std::string(ServerFixture::lab) + "runs?case=n=5", "-d x").status !=
           503;
  }));
  const std::string job = server.send("ana", "runs?case=n=5", body);
  const Json result = server.result_of("ana", job);
  CHECK((result["run"]["output"] == "<i>5\n" && result["run"]["passed"] == true));
  CHECK_THAT(server.call("ana", "/jobs/" + job + "/panel").body, says("&lt;i&gt;5"));
  for (const char* shape : {"n=262145", "n=-1", "n=5,file=x", "n=1e9", "m=1", "n"}) {
    CAPTURE(shape);
    CHECK_THROWS_WITH(server.send("ana", std::string("runs?case=") + shape), says("cannot be run"));
  }
}

TEST_CASE("A draft is replaced only by an edit of itself", "[server]") {
  const TemporaryFolder term;
  using enum DraftChange::Intent;
  std::int64_t first = 0;
  {
    Database database(term.path());
    Drafts drafts(database, "ana", "double");
    first = drafts.save({edit, drafts.save({edit, 0, {{"a.cu", "1"}}}).version, {{"a.cu", "2"}}})
                .version;
    CHECK(drafts.earlier().empty());
    CHECK_FALSE(drafts.save({edit, first, {{"a.cu", "one tab"}}}).met_other_edit);
  }
  Database database(term.path());
  Drafts drafts(database, "ana", "double");
  CHECK(drafts.save({edit, first, {{"a.cu", "other tab"}}}).met_other_edit);
  drafts.save({keep, first, {{"a.cu", "closed tab"}}});
  std::vector<std::string> texts{drafts.current().value_or(Draft{}).files.at("a.cu")};
  for (const Json& one : drafts.earlier())
    texts.push_back(drafts.numbered(one["id"]).value_or(Draft{}).files.at("a.cu"));
  CHECK(texts == std::vector<std::string>{"other tab", "closed tab", "one tab"});

  database.rows("PRAGMA user_version = 99");
  CHECK_THROWS_WITH(Database(term.path()), says("a later gpulab"));
}

TEST_CASE("The server does not start twice, or without its sandbox", "[server]") {
  ServerFixture server;
  server.start();
  CHECK_THAT(server.run("timeout 60 gpulab serve term --course course --listen 127.0.0.1:0").output,
             says("Another `gpulab serve`"));
  CHECK_THAT(server.run("timeout 60 gpulab serve other --course course --listen nonsense").output,
             says("--listen cannot be"));
  server.write("bin/bwrap", "#!/bin/sh\nexit 1\n");
  const Shell refused = server.run(
      "chmod -R 755 . && PATH=$PWD/bin:$PATH timeout 60 gpulab serve other --course course "
      "--listen "
      "127.0.0.1:0");
  CHECK(refused.status == 3);
  CHECK_THAT(refused.output, says("without its sandbox"));
}

TEST_CASE("Idle and slow connections hold nobody up", "[server]") {
  ServerFixture server;
  server.start();
  server.write("idle", fmt::format(R"(for i in {{1..300}}; do
  exec {{connection}}<>/dev/tcp/127.0.0.1/{}
  printf 'POST /api/v1/labs/double/checks HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {}\r\n' >&$connection
  ((i % 2)) || printf 'Content-Length: 100\r\n\r\nslow' >&$connection
done
curl -sS --noproxy '*' -m 20 {}/healthz)",
                                   server.url().substr(server.url().rfind(':') + 1),
                                   server.token_of("ana"), server.url()));
  CHECK(server.must("bash -e idle") == "ok\n");
}

}  // namespace gpulab::server
