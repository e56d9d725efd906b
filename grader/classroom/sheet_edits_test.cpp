// Edits of the staff's sheets, and the log that keeps them.
#include "classroom/sheet_edits.hpp"

#include <fmt/format.h>

#include <random>

#include "classroom/audit_log.hpp"
#include "support/text.hpp"
#include "testing/catch.hpp"

namespace gpulab::classroom {
namespace {

using testing::says;

std::string text_after(const std::string& name, const std::string& text, RowEdit edit) {
  SheetFiles files;
  files.set_draft(name, text);
  StaffSheet sheet(name, files);
  apply_edit(edit, sheet);
  return sheet.text();
}

std::multiset<Record> rows_of_file(const fs::path& file) {
  const std::vector<Record> rows = records_in(StaffSheet(file));
  return {rows.begin(), rows.end()};
}

void save_edit(RowEdit& edit, const fs::path& folder) {
  std::vector edits{edit};
  SheetFiles drafts;
  apply_edits(edits, folder, drafts);
  drafts.save_drafts();
  edit = edits[0];
}

}  // namespace

TEST_CASE("An edit keeps a sheet's other rows, columns and layout", "[classroom]") {
  const std::string top =
      "\uFEFFAppeals;;;\r\nReason;Login;Seen by;Mark\r\nIll;bo;sam;50\r\n;;;\r\n";
  const std::string sheet = top + "Appeal;ana;mo;60,5\r\n";
  const Record ana{{"student", "ana"}, {"score", "60,5"}, {"reason", "Appeal"}, {"Seen by", "mo"}};
  Record raised = ana;
  raised["score"] = "70.5";
  CHECK(text_after("overrides.csv", sheet, {"", ana, raised}) == top + "Appeal;ana;mo;70,5\r\n");
  CHECK(text_after("overrides.csv", sheet, {"", ana, {}}) == top);
  CHECK(text_after("overrides.csv", sheet,
                   {"", {}, {{"student", "cy"}, {"score", "1"}, {"reason", "=1+1"}}}) ==
        sheet + "'=1+1;cy;;1\r\n");
  CHECK_THROWS_AS(text_after("overrides.csv", sheet, {"", raised, ana}), StaleEdit);

  const std::string policy = "setting,value,note\nTime_Zone,,mine\nweight,2,\n";
  CHECK(text_after("policy.csv", policy, {"", {}, {{"setting", "time zone"}, {"value", "UTC"}}}) ==
        "setting,value,note\nTime_Zone,UTC,mine\nweight,2,\n");
  CHECK_THROWS_AS(
      text_after("policy.csv", policy, {"", {}, {{"setting", "weight"}, {"value", "3"}}}),
      StaleEdit);
  CHECK_THROWS_WITH(text_after("marks.csv", "student,Style / 5\nana,4\n",
                               {"", {{whole_column, "Style / 5"}}, {}}),
                    says("row 2: it has a mark"));
}

TEST_CASE("Any text comes back from a sheet as it was typed, and is never a formula",
          "[classroom]") {
  const std::array<std::string, 12> pieces{"=", "+", "-",  "@", "'", "\"",
                                           ",", ";", "\n", " ", "é", "SUM(A1)"};
  std::mt19937 random(21);
  for (int round = 0; round < 500; ++round) {
    std::string typed;
    for (std::size_t count = 1 + (random() % 6); count > 0; --count)
      typed += pieces.at(random() % pieces.size());
    typed = trim(typed);
    if (typed.empty()) continue;
    CAPTURE(typed);
    const std::string text = text_after("comments.csv", "student,text\n",
                                        {"", {}, {{"student", "ana"}, {"text", typed}}});
    const Sheet sheet("comments.csv", text, "student");
    CHECK(Sheet::cell(sheet.rows().at(0), 1) == typed);
    CHECK_FALSE(contains("=+-@", sheet.rows().at(0).cells.at(1).substr(0, 1)));
  }
}

TEST_CASE("Undoing the whole log empties a sheet, however it was edited", "[classroom]") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "comments.csv";
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  for (int step = 0; step < 25; ++step) {
    const std::vector<Record> rows = records_in(StaffSheet(file));
    RowEdit edit{"comments.csv"};
    if (!rows.empty() && random() % 2 == 0) edit.was = rows[random() % rows.size()];
    if (edit.was.empty() || random() % 2 == 0) {
      edit.now = {{"student", random() % 2 == 0 ? "ana" : "bo"},
                  {"text", fmt::format("=\"{}\",\nx", random() % 4)}};
    }
    const bool is_by_hand = random() % 2 == 0;
    AuditLog log(folder.path());
    if (!is_by_hand) log.record_edits_by_hand(folder.path());
    save_edit(edit, folder.path());
    if (!is_by_hand) log.append({{.who = "mo", .edit = edit}});
  }
  AuditLog(folder.path()).record_edits_by_hand(folder.path());
  AuditLog log(folder.path());
  const std::size_t logged = log.lines().size();
  log.record_edits_by_hand(folder.path());
  REQUIRE(log.lines().size() == logged);
  REQUIRE(logged > 10);
  for (std::size_t i = logged; i-- > 0;) {
    RowEdit undoing = log.lines()[i].edit.reversed();
    save_edit(undoing, folder.path());
  }
  CHECK(rows_of_file(file).empty());
}

}  // namespace gpulab::classroom
