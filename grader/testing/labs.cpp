#include "testing/labs.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"

namespace gpulab::testing {

StudentFolder::StudentFolder(const std::string& lab, const std::string& solution) {
  const Shell started = run(fmt::format("gpulab start {} . --solution {}", lab, solution));
  if (started.status != 0) throw GraderError(started.output);
}

std::string StudentFolder::in_browser(const std::string& script, const std::string& options) const {
  const Shell viewed = run("gpulab view --html view.html " + options);
  if (viewed.status != 0) return viewed.output;
  const std::string watch =
      "<script>let said = ''; addEventListener('error', event => said += 'ERROR ' + "
      "event.message);</script>";
  const std::string drive = R"(<script>
    const $ = selector => document.querySelector(selector);
    const all = selector => [...document.querySelectorAll(selector)];
    const sleep = milliseconds => new Promise(wake => setTimeout(wake, milliseconds));
    (async () => {)" + script +
                            R"(})().catch(error => 'ERROR ' + error).then(answer => {
      document.body.replaceChildren('[[' + (said || answer) + ']]');
    });</script>)";
  std::string page = replace_all(read_file(path() / "view.html"), "<body>", "<body>" + watch);
  write_file(path() / "driven.html", replace_all(std::move(page), "</body>", drive + "</body>"));

  const std::string dom = dom_of(path() / "driven.html");
  const std::size_t start = dom.find("<body>[[");
  return start == std::string::npos ? "the script did not finish"
                                    : dom.substr(start + 8, dom.rfind("]]") - start - 8);
}

std::string dom_of(const fs::path& page) {
  const TemporaryFolder profile;
  return shell(fmt::format("chromium --headless --use-angle=swiftshader "
                           "--enable-unsafe-swiftshader --window-size=1300,1000 "
                           "--disable-background-networking --disable-component-update "
                           "--disable-sync --no-first-run --user-data-dir={} "
                           "$(test $(id -u) = 0 && echo --no-sandbox) --virtual-time-budget=5000 "
                           "--dump-dom {} 2>/dev/null",
                           shell_quote(profile.path()), shell_quote(page)))
      .output;
}

}  // namespace gpulab::testing
