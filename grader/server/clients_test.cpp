// The ways to reach the server: a browser, a proxy, the downloaded folder, a notebook, and gpulab.
#include <fmt/format.h>
#include <unistd.h>

#include "testing/catch.hpp"
#include "testing/server_fixture.hpp"

namespace gpulab::server {
namespace {

using namespace testing;

fs::path node_modules() { return build_folder() / "node/node_modules"; }

bool skips_without_browser() {
  return skips_without("chromium") ||
         skips(!fs::exists(node_modules()), "Playwright, which `./bootstrap test --all` installs");
}

std::string in_browser(const std::string& script) {
  return fmt::format("NODE_PATH={} node {}", shell_quote(node_modules()),
                     shell_quote(programs_folder().parent_path() / "browser" / script));
}

// Debian's own Python has the packages for notebooks.
std::string run_notebook(const ServerFixture& server, const std::string& folder,
                         const std::string& variables = {}) {
  return server.must(fmt::format("cd {} && {} /usr/bin/python3 -c '{}'", folder, variables, R"(
import nbclient, nbformat
notebook = nbformat.read("lab.ipynb", 4)
nbformat.validate(notebook)
nbclient.NotebookClient(notebook, timeout=600).execute()
nbformat.write(notebook, "ran.ipynb")
for cell in notebook.cells:
    for output in cell.get("outputs", []):
        print(output.get("text", ""))
)"));
}

bool skips_without_jupyter() {
  return skips(shell("/usr/bin/python3 -c 'import nbclient, ipykernel'").status != 0, "Jupyter");
}

void download_folder(ServerFixture& server) {
  server.write("double.zip", server.call("ana", "/labs/double/folder", "-F backend=openmp").body);
  server.must(cmake() + " -E tar xf double.zip");
}

}  // namespace

TEST_CASE("The downloaded folder checks and submits with make, and with gpulab", "[server][slow]") {
  ServerFixture server;
  server.start();
  download_folder(server);
  CHECK_THAT(server.must("make -C double remote-check"), says("Score: 0 / 80"));
  server.write("double/solution.cpp", solution(do_the_work));
  server.write("double/my report.pdf", "%PDF");
  CHECK_THAT(server.must("make -C double remote-submit"),
             says("Submitted") && says("Score: 80 / 80"));
  CHECK_THAT(server.must("tar tf term/labs/double/collected/*.tar.gz"),
             says("my report.pdf") && !says(".gpulab-server"));
  CHECK_THAT(server.must("sh double/remote.sh run"), says("n=8192 is right"));
  CHECK_THAT(server.run("GPULAB_TOKEN=0 sh double/remote.sh check").output,
             says("(401). The token is missing or void"));

  CHECK_THAT(server.must("gpulab check double --json r.json --server " + server.url()),
             says("Score: 80 / 80"));
  CHECK(server.result()["scope"] == "public");
  server.write("double/solution.cpp", solution("output[0] = undeclared;"));
  const Shell broken = server.run("gpulab check double --server " + server.url());
  CHECK(broken.status == 1);
  CHECK_THAT(broken.output, says("output[0] = undeclared;"));
  // The folder's token goes only to the server that made it.
  CHECK_THAT(server.run("gpulab check double --server " + server.url() + "/other").output,
             says("There is no token"));
  CHECK_THAT(
      server.must(fmt::format("GPULAB_TOKEN={} gpulab submit work --assignment double --to {}",
                              server.token_of("bo"), server.url())),
      says("Submitted:") && says("Score: 80 / 80"));
  CHECK(server.gets_cells("ana", "score", "80"));
  CHECK(server.gets_cells("bo", "score", "80"));
}

TEST_CASE("The PowerShell twin checks and submits", "[server][slow]") {
  if (skips_without("pwsh")) return;
  ServerFixture server;
  server.start();
  download_folder(server);
  server.write("double/solution.cpp", solution(do_the_work));
  CHECK_THAT(server.must("pwsh double/remote.ps1 check"), says("Score: 80 / 80"));
  CHECK_THAT(server.must("pwsh double/remote.ps1 submit"),
             says("Submitted") && says("Score: 80 / 80"));
  CHECK_THAT(server.run("GPULAB_TOKEN=0 pwsh double/remote.ps1 check").output,
             says("The token is missing or void"));
  CHECK(server.gets_cells("ana", "score", "80"));
}

TEST_CASE("A notebook's cells run, and the notebook is graded as its folder is", "[server][slow]") {
  if (skips_without_jupyter()) return;
  ServerFixture server;
  server.must(
      "gpulab start bitonic lab --solution openmp/handout --notebook && mkdir colab && mv "
      "lab/bitonic.ipynb colab/lab.ipynb");
  CHECK_THAT(run_notebook(server, "colab"),
             says("Writing solution.cpp") && says("./bitonic") && !says("Error"));
  CHECK(server.read("colab/solution.cpp") == server.read("lab/solution.cpp"));
  server.must("gpulab grade bitonic colab/ran.ipynb --only correctness --json r.json");
  CHECK(server.result()["sections"]["correctness"]["score"] ==
        server.result()["sections"]["correctness"]["max_score"]);

  server.start();
  server.write("remote/lab.ipynb",
               server.call("ana", "/labs/double/notebook", "-F backend=openmp").body);
  CHECK_THAT(run_notebook(server, "remote", "GPULAB_TOKEN=" + server.token_of("ana")),
             says("Score: 0 / 80"));
  CHECK_THAT(server.read("remote/ran.ipynb"), !says(server.token_of("ana")));
}

TEST_CASE("A student's day works in a browser", "[server][slow]") {
  if (skips_without_browser()) return;
  ServerFixture server;
  server.edit(manifest, R"(plugin="plugin.cpp")",
              R"(plugin="plugin.cpp" student-files="README.md")");
  server.write("course/assignments/double/README.md",
               "# Double it\n\nCompute $y_i = 2 x_i$.\n\n$$\\sum_{i<n} y_i$$\n");
  server.start();
  server.must(fmt::format("{} {} {} {}", in_browser("students_day.js"), server.url(),
                          server.token_of("ana"), server.token_of("sam")));
  CHECK(server.gets_cells("ana", "score", "80"));
}

TEST_CASE("A lecturer, two markers and a student get through a term in a browser",
          "[server][slow]") {
  if (skips_without_browser()) return;
  ServerFixture server;
  const std::string leaking = testing::solution(testing::leak_unchecked, "// By Ana Invented");
  server.write("canvas/inventedana_LATE_4411_901_solution.cpp", leaking);
  server.write("canvas/inventedana_LATE_4411_902_report.md",
               "# Report\n\nI copy the input first. <b>Ana");
  server.write("canvas/samplebo_4412_903_solution.cpp", testing::solution(testing::leak_unchecked));
  server.write("canvas/madeupcy_4413_904_solution.cpp", testing::solution(testing::do_the_work));
  server.start();
  server.must(fmt::format("{} {} {} {} {}", in_browser("staffs_term.js"), server.url(),
                          server.token_of("ana"), server.token_of("mo"), server.token_of("sam")));
  CHECK(server.gets_cells("ana", "score slip_days", "86 1"));
}

TEST_CASE("The documented proxy signs a student in through OpenID Connect", "[server][slow]") {
  if (skips_without_browser() || skips(!fs::exists("/usr/lib/apache2/modules/mod_auth_openidc.so"),
                                       "Apache with mod_auth_openidc"))
    return;
  ServerFixture server;
  server.write("proxy-secret", std::string(32, 's'));
  server.start("--course course --proxy-secret proxy-secret");
  server.write("term/staff/roster.csv", "student,email\nana,ana@example.edu\nbo,\n");
  server.must(fmt::format("{} {} {} {}", in_browser("proxy.js"), server.url(),
                          server.token_of("bo"),
                          shell_quote(build_folder() / "share/gpulab/hosts/server/apache.conf")));
  CHECK_THAT(server.call("ana", "/labs/double/draft").body, says("typed behind the proxy"));
}

TEST_CASE("Profile gives each kernel's time on a GPU, and the simulator's counts without one",
          "[server][slow]") {
  if (skips_without("nvcc")) return;
  ServerFixture server;
  server.start();
  const nlohmann::json job = server
                                 .call("ana", std::string(ServerFixture::lab) + "runs?profile=1",
                                       "-F f=@course/reference/double/cuda/solution.cu")
                                 .json();
  const nlohmann::json result = server.result_of("ana", job.at("job"));
  CHECK(result["run"]["passed"] == true);
  const bool is_counted = result["run"]["kernels"].empty();
  CHECK((is_counted ? result["counters"] : result["run"])["kernels"].at(0)["launches"] == 1);
  CHECK(server.call("ana", "/api/v1/jobs/" + job["job"].get<std::string>() + "/profile").status ==
        (is_counted ? 404 : 200));
}

TEST_CASE("The server's jobs run on Slurm", "[server][slurm][slow]") {
  if (skips_without("slurmctld") || skips(::geteuid() != 0, "right to start Slurm")) return;
  const ClassFixture fixture;
  fixture.write("script", R"sh(
gpulab serve term --course course --slurm --device cpu &
trap "kill $!" EXIT
export GPULAB_TOKEN=$(gpulab invite term ana | sed 's,.*/,,')
until curl -s --noproxy '*' http://127.0.0.1:8080/healthz; do sleep 0.1; done
gpulab submit work --assignment double --to http://127.0.0.1:8080
until [ -e term/labs/double/class.json ]; do sleep 0.5; done
echo "$(ls term/*/*/slurm/*.log | wc -l) tasks"
)sh");
  CHECK_THAT(fixture.must(fmt::format("unshare -n bash {} bash -e script",
                                      shell_quote(programs_folder() / "with_slurm"))),
             says("Score: 80 / 80") && says("2 tasks"));
  CHECK(fixture.cells("ana", "score", "term/labs/double") == "80");
}

}  // namespace gpulab::server
