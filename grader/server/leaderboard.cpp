#include "server/leaderboard.hpp"

#include <fmt/format.h>

#include "report/phrases.hpp"
#include "support/text.hpp"

namespace gpulab::server {
namespace {

constexpr std::int64_t top_places = 5;
constexpr std::int64_t neighbours = 2;

// A student has another alias in each lab.
std::string alias_of(const Accounts& accounts, const std::string& lab, const std::string& student) {
  static const std::vector<std::string> colours =
      split("Amber Azure Coral Crimson Golden Indigo Ivory Jade Lilac Olive Russet Silver");
  static const std::vector<std::string> animals =
      split("Badger Crane Falcon Gecko Heron Ibex Koala Lynx Marten Newt Otter Puffin Raven Tapir");
  const std::uint64_t number = accounts.secret_number(Json{"alias", lab, student}.dump());
  return fmt::format("{} {} {}", colours[number % colours.size()],
                     animals[(number >> 16U) % animals.size()], 10 + ((number >> 32U) % 90));
}

// The first few, and those around the viewer, by their places.
std::map<std::int64_t, Json> places_to_show(Database& database, const std::string& lab,
                                            const std::string& platform, const Account& viewer) {
  std::map<std::int64_t, Json> places;
  const auto add = [&](std::int64_t first, std::int64_t count) {
    for (Json& row : database.rows("SELECT account, ratio FROM best_times WHERE lab = ? AND "
                                   "platform = ? ORDER BY ratio, account LIMIT ? OFFSET ?",
                                   lab, platform, count, first - 1))
      places[first++] = std::move(row);
  };
  add(1, top_places);
  const Json own =
      database.row("SELECT ratio FROM best_times WHERE lab = ? AND platform = ? AND account = ?",
                   lab, platform, viewer.name);
  if (own.is_null()) return places;
  const std::int64_t ahead = database
                                 .row(
                                     "SELECT count(*) AS ahead FROM best_times WHERE lab = ? AND "
                                     "platform = ? AND (ratio, account) < (?, ?)",
                                     lab, platform, own.at("ratio"), viewer.name)
                                 .at("ahead");
  const std::int64_t first = std::max<std::int64_t>(ahead + 1 - neighbours, 1);
  add(first, ahead + 2 + neighbours - first);
  return places;
}

}  // namespace

void record_time(Database& database, const std::string& student, const model::Result& result) {
  const model::Observations& observed = result.observed;
  const model::Section* section = result.marks.find(model::Stage::performance);
  const bool is_firm = observed.speed && section != nullptr && section->score &&
                       !section->provisional && !observed.machine_was_busy;
  if (!is_firm || result.marks.status != model::Status::graded ||
      observed.has(model::Effect::voids_marks) ||
      std::ranges::any_of(observed.cases, [](const auto& one) { return one.failure.has_value(); }))
    return;
  const model::Speed& speed = *observed.speed;
  const std::string platform = report::platform_of(result);
  database.rows(
      "INSERT INTO best_times VALUES (?, ?, ?, ?) "
      "ON CONFLICT DO UPDATE SET ratio = min(ratio, excluded.ratio)",
      result.assignment, platform, student, speed.handout.ratio.median);
  const double handout = speed.handout.seconds.median;
  database.rows("INSERT OR IGNORE INTO reference_times VALUES (?, ?, ?, ?, ?)", result.assignment,
                platform, handout, speed.naive_over_handout,
                speed.tuned ? Json(speed.tuned->seconds.median / handout) : Json());
}

Json leaderboards(Database& database, const Accounts& accounts, const std::string& lab,
                  const Account& viewer) {
  Json boards = Json::array();
  for (const Json& references :
       database.rows("SELECT * FROM reference_times WHERE lab = ? ORDER BY platform", lab)) {
    std::multimap<double, Json> rows;
    const auto add = [&](double ratio, Json row) {
      row["time"] = report::in_milliseconds(ratio * references.at("handout_seconds").get<double>());
      rows.emplace(ratio, std::move(row));
    };
    for (const auto& [role, ratio] :
         {std::pair("tuned", references.at("tuned_ratio")), std::pair("handout", Json(1.0)),
          std::pair("naive", references.at("naive_ratio"))}) {
      if (!ratio.is_null())
        add(ratio, {{"name", report::title_of_program(role)}, {"is_reference", true}});
    }
    for (const auto& [place, row] :
         places_to_show(database, lab, references.at("platform"), viewer)) {
      const std::string student = row.at("account");
      const bool is_own = student == viewer.name;
      add(row.at("ratio"),
          {{"place", place},
           {"is_own", is_own},
           {"name",
            is_own ? "You" : (viewer.is_staff ? student : alias_of(accounts, lab, student))}});
    }
    Json& board = boards.emplace_back(Json{{"platform", references.at("platform")}});
    for (auto& [ratio, row] : rows) board["rows"].push_back(std::move(row));
  }
  return boards;
}

}  // namespace gpulab::server
