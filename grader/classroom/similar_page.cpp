#include "classroom/similar_page.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include "model/json.hpp"
#include "report/html.hpp"
#include "support/display.hpp"

namespace gpulab::classroom {
namespace {

namespace mustache = kainjow::mustache;

// Each file is a list of stretches, which are shared or are not.
mustache::object side_of(const Work& work, const Fingerprints& shared) {
  constexpr int most_lines = 2000;
  int shown = 0;
  mustache::list files;
  for (const auto& [name, content] : work.files) {
    const std::set<int> marked = Fingerprinter::lines_with(content, shared);
    if (marked.empty()) continue;
    std::vector<std::pair<bool, std::string>> stretches;
    int number = 0;
    for (const std::string& line : lines_of(printable(content))) {
      if (++shown > most_lines) break;
      const bool is_shared = marked.contains(++number);
      if (stretches.empty() || stretches.back().first != is_shared)
        stretches.emplace_back(is_shared, "");
      stretches.back().second += fmt::format("{:4}  {:.300}\n", number, line);
    }
    mustache::list parts;
    for (const auto& [is_shared, text] : stretches) {
      parts.emplace_back(mustache::object{{"shared", mustache::data(is_shared)}, {"text", text}});
    }
    files.emplace_back(mustache::object{{"file", printable(name)}, {"parts", parts}});
  }
  return {{"title", title_of(work)}, {"files", files}, {"cut", mustache::data(shown > most_lines)}};
}

}  // namespace

std::string title_of(const Work& work) {
  const std::string name = replace_all(printable(work.name), "\n", " ");
  return work.kind == Work::Kind::earlier ? name + ", of an earlier term" : name;
}

std::string to_similar_page(const std::string& lab, const std::vector<Work>& works,
                            const std::vector<Match>& matches) {
  constexpr const char* frame =
#include "classroom/similar.html.inc"
      ;
  mustache::list pairs;
  for (const Match& match : matches) {
    pairs.emplace_back(
        mustache::object{{"first", mustache::data(pairs.empty())},
                         {"percent", fmt::format("{:.0f}", 100 * match.similarity)},
                         {"one", title_of(works[match.one])},
                         {"other", title_of(works[match.other])},
                         {"sides", mustache::list{side_of(works[match.one], match.shared),
                                                  side_of(works[match.other], match.shared)}}});
  }
  return mustache::mustache(frame).render(mustache::object{{"lab", lab},
                                                           {"style", report::page_style()},
                                                           {"pairs", pairs},
                                                           {"version", GPULAB_VERSION}});
}

std::string to_json(const std::vector<Work>& works, const std::vector<Match>& matches) {
  model::Json pairs = model::Json::array();
  for (const Match& match : matches) {
    const Work& other = works[match.other];
    pairs.push_back({{"student", works[match.one].name},
                     {"other", other.name},
                     {"other_kind", std::array{"student", "reference", "earlier"}.at(
                                        static_cast<std::size_t>(other.kind))},
                     {"similarity", match.similarity},
                     {"shared_fingerprints", match.shared.size()}});
  }
  return model::dump({{"format", 1}, {"pairs", pairs}});
}

}  // namespace gpulab::classroom
