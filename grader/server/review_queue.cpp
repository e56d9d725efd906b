// The review queue, and handing each marker a student that no other marker has open.
#include <fmt/format.h>

#include "server/handlers.hpp"
#include "server/staff_forms.hpp"

namespace gpulab::server {
namespace {

using RowsInOrder = std::map<std::string, const classroom::Row*>;

RowsInOrder rows_in_order(LiveClass& live, const ShownNames& names) {
  RowsInOrder rows;
  for (const classroom::Row* row : live.rows()) rows[names.order_of(row->student)] = row;
  return rows;
}

}  // namespace

Json reasons_of(const classroom::Row& row, const ShownNames& names) {
  Json reasons = Json::array();
  for (const std::string& text : row.review)
    reasons.push_back({{"text", names.masked(text, row)}, {"holds_mark", true}});
  for (const std::string& text : row.remarks)
    reasons.push_back({{"text", names.masked(text, row)}, {"holds_mark", false}});
  return reasons;
}

Response queue_page(const Visit& visit) {
  LiveClass live = live_class_of(visit);
  const ShownNames names(visit, visit.lab().id());
  Json entries = Json::array();
  for (const auto& [order, row] : rows_in_order(live, names)) {
    if (!row->waits_for_staff()) continue;
    Json& entry = entries.emplace_back(names.values_of(row->student, row->name));
    const std::vector<std::string> markers =
        live.claims().others_on(Claims::work_of(row->student, row->team), visit.account.name);
    entry.update({{"mark", row->firm_score ? shown_mark(*row) : ""},
                  {"reasons", reasons_of(*row, names)},
                  {"markers", fmt::format("{}", fmt::join(markers, ", "))}});
  }
  return visit.page("queue", "Review queue",
                    {{"entries", entries},
                     {"count", entries.empty() ? Json() : Json(entries.size())},
                     {"is_all_taken", visit.request->query.contains("none-left")},
                     {"problem", within_term(visit, live.problem())}});
}

// The queue goes round, since students who were passed over may be free now. The class does not.
Response next_student(const Visit& visit) {
  const Request& request = *visit.request;
  LiveClass live = live_class_of(visit);
  const ShownNames names(visit, visit.lab().id());
  const bool in_queue = request.field("among") == "queue";
  std::string from;
  std::string own_work;
  if (!request.parameter("id").empty()) {
    const classroom::Person& person = student_in(visit, live);
    from = names.order_of(person.id);
    own_work = Claims::work_of(person.id, person.team);
    live.claims().release(own_work, visit.account.name);
  }
  std::vector<const classroom::Row*> earlier;
  std::vector<const classroom::Row*> candidates;
  for (const auto& [order, row] : rows_in_order(live, names)) {
    const std::string work = Claims::work_of(row->student, row->team);
    if (work != own_work && (in_queue ? row->waits_for_staff() : row->attempts > 0) &&
        live.claims().others_on(work, visit.account.name).empty())
      (order < from ? earlier : candidates).push_back(row);
  }
  if (in_queue) candidates.insert(candidates.end(), earlier.begin(), earlier.end());
  if (request.field("among") == "earlier") candidates.assign(earlier.rbegin(), earlier.rend());

  const std::string lab = "/staff/labs/" + visit.lab().id();
  if (candidates.empty()) return redirect_to(in_queue ? lab + "/queue?none-left" : lab);
  const classroom::Row& next = *candidates.front();
  live.claims().hold(Claims::work_of(next.student, next.team), visit.account.name);
  return redirect_to(fmt::format("{}/student?id={}", lab, names.handle_of(next.student)));
}

Response claim_student(const Visit& visit) {
  LiveClass live = live_class_of(visit);
  const classroom::Person& person = student_in(visit, live);
  const std::string work = Claims::work_of(person.id, person.team);
  if (visit.request->query.contains("leave")) {
    live.claims().release(work, visit.account.name);
  } else {
    live.claims().hold(work, visit.account.name);
  }
  return json_response({{"others", live.claims().others_on(work, visit.account.name)}});
}

Response choose_names(const Visit& visit) {
  visit.site.accounts.set_hides_names(visit.account.name, !visit.request->field("hide").empty());
  return redirect_to(fmt::format("/staff/labs/{}/queue", visit.lab().id()));
}

}  // namespace gpulab::server
