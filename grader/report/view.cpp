#include "report/view.hpp"

#include <kainjow/mustache.hpp>

#include "report/html.hpp"
#include "report/phrases.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::report {

std::string to_view(const Result& result, const Picture& picture, const std::string& body) {
  namespace mustache = kainjow::mustache;
  constexpr const char* frame =
#include "report/view.html.inc"
      ;
  constexpr const char* helpers =
#include "report/view.js.inc"
      ;

  mustache::list arrays;
  for (const auto& [name, array] : picture.arrays) {
    arrays.emplace_back(mustache::object{{"name", name}, {"base64", to_base64(array.bytes())}});
  }
  mustache::list findings;
  for (const Finding& finding : result.observed.findings) {
    findings.emplace_back(mustache::object{{"code", finding.name()},
                                           {"message", words(finding.message)},
                                           {"advice", words(finding.advice)}});
  }
  return mustache::mustache(frame).render(mustache::object{
      {"lab", result.title},
      {"path", path_of(result).empty() ? mustache::data(false) : mustache::data(path_of(result))},
      {"platform", platform_of(result)},
      {"shape", printable(picture.shape)},
      {"findings", findings},
      {"arrays", arrays},
      {"style", page_style()},
      {"helpers", helpers},
      {"body", body},
      {"version", GPULAB_VERSION}});
}

}  // namespace gpulab::report
