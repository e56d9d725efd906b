// From results and the staff's sheets to a student's row.
#include "classroom/gradebook.hpp"

#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::classroom {
namespace {

using model::Stage;
using testing::says;

constexpr const char* late_policy =
    "setting,value\ndeadline,2027-03-01 17:00\ntime zone,UTC\nlate percent per day,10\n";

// Out of 80, with 10 of 20 for speed.
model::Result result_with(double correctness) {
  model::Result result;
  result.marks = {model::Status::graded,
                  correctness + 10,
                  100,
                  {{Stage::correctness, correctness, 80}, {Stage::performance, 10, 20}}};
  return result;
}

// A class whose results are given, so that nothing has to run.
class Term {
 public:
  explicit Term(const FileSet& sheets, const char* place = "staff")
      : sheets_(folder_.path() / place) {
    for (const auto& [name, content] : sheets)
      write_file((sheets_ / name).lexically_normal(), content);
  }

  Entry& hand_in(const std::string& id, const model::Result& result, const char* time = nullptr) {
    const std::string source = id + std::to_string(entries_.size());
    results_[source] = result;
    Entry& entry = entries_.emplace_back(Entry{.id = id, .source = source, .submission = source});
    if (time != nullptr) entry.time = Calendar().read(time, Calendar::Meaning::moment);
    return entry;
  }

  [[nodiscard]] Row row(const std::string& id) const {
    Staff staff(sheets_);
    std::vector<Entry> entries = entries_;
    const model::Marks nominal{
        .max_score = 100, .sections = {{Stage::correctness, {}, 80}, {Stage::performance, {}, 20}}};
    staff.enrol(entries);
    staff.read_marking(nominal);
    const Person& person = *staff.roster().with_id(id).at(0);
    std::vector<Graded> graded;
    for (const Entry* entry : attempts_that_may_count(staff.about(person), staff.policy())) {
      graded.push_back({entry, {}, results_.at(entry->submission)});
    }
    return make_row(person, staff, graded, nominal).first;
  }

 private:
  TemporaryFolder folder_;
  fs::path sheets_;
  std::vector<Entry> entries_;
  std::map<std::string, model::Result> results_;
};

}  // namespace

TEST_CASE("Raw score, penalty and overrides are kept apart", "[classroom]") {
  Term term(
      FileSet{{"policy.csv", late_policy},
              {"marks.csv", "student;Write-up / 10\nana;7,5\nbo;5\ncy;\n"},
              {"overrides.csv",
               "student,section,score,reason\nana,Performance,20,Timed again\nbo,,99,Appeal\n"}});
  for (const char* id : {"ana", "bo", "cy"}) term.hand_in(id, result_with(60), "2027-03-02 17:01");

  const Row ana = term.row("ana");
  CHECK(ana.raw_score == 77.5);
  CHECK(ana.days_late == 2);
  CHECK(ana.late_penalty == 22);
  CHECK(ana.score == 65.5);
  CHECK(ana.max_score == 110);

  const Row bo = term.row("bo");
  CHECK(bo.raw_score == 75);
  CHECK(bo.override_score == 99);
  CHECK(bo.score == 99);

  const Row cy = term.row("cy");
  CHECK(cy.status == "needs_review");
  CHECK_FALSE(cy.score);
  CHECK_THAT(cy.review.at(0), says("Write-up has no mark"));
}

TEST_CASE("A rubric item counts once, within its section's range, and before lateness",
          "[classroom]") {
  const auto [items, score] = GENERATE(table<std::string, double>({
      {"ana,slow\nana,SLOW", 67},
      {"ana,slow\nana,neat", 68.5},
      {"ana,wrong\nana,worse", 10},
      {"ana,quick", 80},
      {"ana,copied", 0},
      {"bo,slow", 70},
  }));
  Term term(
      FileSet{{"rubric.csv",
               "item;section;marks\nslow;Performance;−3\nneat;;+1,5\nquick;performance;15\n"
               "wrong;correctness;-50\nworse;correctness;'-50\ncopied;total;-100\n"},
              {"comments.csv", "student,item\n" + items + "\n" + replace_all(items, "ana", "late")},
              {"policy.csv", late_policy}});
  term.hand_in("ana", result_with(60), "2027-03-01 12:00");
  term.hand_in("late", result_with(60), "2027-03-02 12:00");
  CAPTURE(items);
  CHECK(term.row("ana").firm_score == score);
  CHECK(term.row("ana").raw_score == 70);
  CHECK(term.row("ana").rubric_penalty == 70 - score);
  CHECK(term.row("late").score == std::max(score - 10, 0.0));
}

TEST_CASE("A marker's deduction does not hand the place to an attempt that nobody read",
          "[classroom]") {
  Term term(FileSet{{"policy.csv", "setting,value\nattempt,best\n"},
                    {"rubric.csv", "item,marks\nslow,-5\n"},
                    {"comments.csv", "student,item,attempt\nana,slow,2\nbo,slow,1\n"}});
  for (const char* id : {"ana", "bo"}) {
    term.hand_in(id, result_with(59), "2027-03-01 10:00");
    term.hand_in(id, result_with(60), "2027-03-01 11:00");
  }
  CHECK(term.row("ana").score == 65);
  CHECK(term.row("bo").score == 70);
  CHECK_THAT(term.row("bo").remarks.at(0), says("Another attempt has 1 comment"));
}

TEST_CASE("A marking sheet that could be misread stops the run at its row", "[classroom]") {
  const auto [name, text, message] = GENERATE(table<std::string, std::string, std::string>({
      {"rubric.csv", "item,section,marks\na,style,-1", "row 2: there is no section \"style\""},
      {"rubric.csv", "item,marks\na,1\nA,2", "row 3: A is listed twice"},
      {"rubric.csv", "item,section,marks\na,performance,-21", "from -20 to +20"},
      {"comments.csv", "student,item\nana,lost", "row 2: rubric.csv has no item"},
      {"comments.csv", "student,line,text\nana,3-5,x", "row 2: \"3-5\" is not a whole number"},
      {"waivers.csv", "student,code,reason\nana,wrong-answer,x",
       "failed test case. Set the mark with an override"},
      {"waivers.csv", "student,code,reason\n*,device-unused,x", "not examined"},
      {"waivers.csv", "student,code,reason\nana,leek,x", "no finding has the code"},
      {"waivers.csv", "student,code,reason\nana,leak,", "needs a reason"},
      {"policy.csv", "setting,value\nslip days,2", "for a whole term"},
  }));
  Term term(FileSet{{name, text}});
  term.hand_in("ana", result_with(60));
  CHECK_THROWS_WITH(term.row("ana"), says(name) && says(message));
}

TEST_CASE("Slip days are spent only where they save marks", "[classroom]") {
  struct Example {
    const char* policy;
    const char* time;
    int spent;
    double score;
  };
  const Example example =
      GENERATE(Example{"", "2027-03-01 17:00", 0, 70}, Example{"", "2027-03-01 17:01", 1, 70},
               Example{"", "2027-03-04 12:00", 2, 60},
               Example{"grace minutes,10", "2027-03-02 17:05", 1, 70},
               Example{"late percent per day,0", "2027-03-02 12:00", 0, 70},
               Example{"most days late,0", "2027-03-03 12:00", 2, 70},
               Example{"most days late,0", "2027-03-04 12:00", 0, 0});
  Term term(FileSet{{"policy.csv", std::string("setting,value\n") + example.policy},
                    {"../../../staff/policy.csv", std::string(late_policy) + "slip days,2\n"}},
            "labs/pi/staff");
  term.hand_in("ana", result_with(60), example.time);
  CAPTURE(example.policy, example.time);
  CHECK(term.row("ana").slip_days == example.spent);
  CHECK(term.row("ana").score == example.score);

  model::Result nothing = result_with(0);
  nothing.marks.sections.pop_back();
  term.hand_in("bo", nothing, example.time);
  CHECK(term.row("bo").slip_days == 0);
}

TEST_CASE("Slip days let an attempt count that is too late, unless it is worse", "[classroom]") {
  Term term(FileSet{{"policy.csv", "setting,value\nmost days late,0\n"},
                    {"../../../staff/policy.csv", std::string(late_policy) + "slip days,3\n"}},
            "labs/pi/staff");
  for (const char* id : {"ana", "bo"}) term.hand_in(id, result_with(40), "2027-03-01 12:00");
  term.hand_in("ana", result_with(70), "2027-03-03 12:00");
  term.hand_in("bo", result_with(30), "2027-03-03 12:00");
  CHECK((term.row("ana").score == 80 && term.row("ana").slip_days == 2));
  CHECK((term.row("bo").score == 50 && term.row("bo").slip_days == 0));
}

TEST_CASE("Canvas's saved replies give each attachment its time", "[classroom]") {
  const auto attempt = [](const char* id, const char* time, bool late) {
    return fmt::format(
        R"({{"user_id": 1, "submitted_at": "{}", "late": {}, "attachments": [{{"id": {}}}]}})",
        time, late, id);
  };
  Term term(
      FileSet{{"policy.csv", late_policy},
              {"submissions.json",
               fmt::format("while(1);[{}]\n[{}, {}]", attempt("901", "2027-03-03T09:00:00Z", true),
                           R"({"user_id": 9, "submitted_at": null})",
                           attempt("\"902\"", "2027-03-02T09:00:00Z", false))},
              {"Submissions (1).json", "[" + attempt("999", "2027-03-09T09:00:00Z", true) + "]"}});
  for (const auto& [id, attachment] : {std::pair{"1", "901"}, {"2", "902"}, {"3", "903"}}) {
    Entry& entry = term.hand_in(id, result_with(60));
    entry.flagged_late = entry.id != "2";
    entry.attachment = entry.feedback_prefix = fmt::format("invented_{}_{}_", id, attachment);
  }
  CHECK(term.row("1").score == 50);
  CHECK_THAT(term.row("2").review.at(0), says("not by its due date in Canvas"));
  CHECK_THAT(term.row("3").review.at(0), says("LATE, with no time"));

  Term refused(FileSet{{"canvas.json", R"({"errors": [{"message": "Invalid access token."}]})"}});
  CHECK_THROWS_WITH(refused.row("1"), says("canvas.json is not a reply"));
}

TEST_CASE("The last attempt counts, or the best if the course says so", "[classroom]") {
  const auto [setting, attempt, score] = GENERATE(table<std::string, std::size_t, double>({
      {"", 3, 40},
      {"attempt,best", 1, 70},
      {"most days late,3", 2, 65},
  }));
  Term term(FileSet{{"policy.csv", late_policy + setting}});
  term.hand_in("ana", result_with(80), "2027-03-06 12:00");
  term.hand_in("ana", result_with(60), "2027-03-01 17:00:59");
  term.hand_in("ana", result_with(65), "2027-03-02 12:00");
  CHECK(term.row("ana").attempts == 3);
  CHECK(term.row("ana").attempt == attempt);
  CHECK(term.row("ana").score == score);
}

TEST_CASE("What has no time waits for one in times.csv", "[classroom]") {
  const bool given = GENERATE(false, true);
  Term term(FileSet{{"policy.csv", late_policy},
                    {"times.csv", given ? "student,submitted,file\nana,2027-03-02 09:00,\n"
                                          "bo,2027-03-01 09:00,bo1\nbo,2027-03-01 08:00,bo2\n"
                                        : "student,submitted\n"}});
  term.hand_in("ana", result_with(60)).flagged_late = true;
  term.hand_in("bo", result_with(50));
  term.hand_in("bo", result_with(40));
  if (given) {
    CHECK(term.row("ana").score == 60);
    CHECK(term.row("bo").score == 60);
  } else {
    CHECK_FALSE(term.row("ana").score);
    CHECK_THAT(term.row("ana").review.at(0), says("LATE, with no time"));
    CHECK_THAT(term.row("bo").review.at(0), says("nothing says which is the later"));
  }
}

TEST_CASE("A time before the deadline does not overrule the platform's LATE", "[classroom]") {
  Term term(FileSet{{"policy.csv", late_policy},
                    {"times.csv", "student,submitted\nana,2027-03-01 12:00\n"}});
  term.hand_in("ana", result_with(60)).flagged_late = true;
  CHECK_FALSE(term.row("ana").score);
  CHECK_THAT(term.row("ana").review.at(0), says("marked LATE") && says("before the deadline"));
}

TEST_CASE("Each late day ends at the deadline's clock time, though the clocks change",
          "[classroom]") {
  const auto [deadline, extra_days, submitted, days_late] =
      GENERATE(table<std::string, std::string, std::string, int>({
          {"2027-11-05 23:59", "3", "2027-11-08 23:30", 0},
          {"2027-11-05 23:59", "0", "2027-11-07 23:30", 2},
          {"2027-11-05 23:59", "0", "2027-11-08 00:00", 3},
          {"2027-03-12 23:59", "3", "2027-03-16 00:30", 1},
          {"2027-03-12 23:59", "0", "2027-03-15 00:30", 3},
      }));
  Term term(
      FileSet{{"policy.csv", "setting,value\ntime zone,America/New_York\ndeadline," + deadline},
              {"extensions.csv", "student,days\nana," + extra_days},
              {"times.csv", "student,submitted\nana," + submitted}});
  term.hand_in("ana", result_with(60));
  CHECK(term.row("ana").days_late == days_late);
}

TEST_CASE("A clone belongs to the login after the class's slug, and to no shorter one",
          "[classroom]") {
  Term term(
      FileSet{{"roster.csv",
               "identifier,github_username,github_id,name\n\"Park, Jo\",,,\n"
               "\"Park, Min\",park,12,Min\n\"Ruiz, Ana\",ana-ruiz,13,\n\"Lin, Bo\",bo,14,\n"}});
  for (const char* login : {"jo-park", "ana-ruiz", "bo-1"})
    term.hand_in(std::string("my-lab-") + login, result_with(60)).origin = Entry::Origin::clone;
  CHECK(term.row("ana-ruiz").score == 70);
  CHECK(term.row("park").status == "missing");
  CHECK(term.row("jo-park").student == "jo-park");
  CHECK_THAT(term.row("bo").review.at(0), says("second repository of bo"));
}

TEST_CASE("A Moodle group's number is not taken for a participant's", "[classroom]") {
  const auto [header, participant, time] = GENERATE(table<std::string, std::string, std::string>({
      {"Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,Last modified "
       "(submission)",
       "Participant ", "Tuesday, 2 March 2027, 4:05 PM"},
      {"ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Zuletzt geändert "
       "(Abgabe)",
       "Teilnehmer/in", "Dienstag, 2. März 2027, 16:05"},
      {"Identifiant,Nom complet,Statut,Groupe,Note,Note maximale,Modifiable,Dernière modification",
       "Participant", "mardi 2 mars 2027, 16:05"},
  }));
  std::string roster = header + "\n";
  for (const char* student :
       {"1,Ana Ruiz,-,Red", "2,Bo Lin,-,Blue", "3,Cy Oh,-,Red", "4,Di Wu,-,Blue"})
    roster += fmt::format("{}{},,100.00,-,\"{}\"\n", participant, student, time);
  Term term(FileSet{{"policy.csv", late_policy}, {"roster.csv", roster}});
  for (const auto& [number, group, marks] : {std::tuple{"2", "Red", 60}, {"3", "Blue", 40}}) {
    Entry& entry = term.hand_in(number, result_with(marks));
    entry.origin = Entry::Origin::numbered;
    entry.name = group;
  }
  for (const char* id : {"1", "3"}) CHECK(term.row(id).score == 60);
  for (const char* id : {"2", "4"}) CHECK(term.row(id).score == 40);
}

TEST_CASE("A platform's number that is another student's id gives that student no mark",
          "[classroom]") {
  Term term(FileSet{{"roster.csv", "student,name\n7,Ana Ruiz\n8,Bo Lin\n9,Cy Oh\n"}});
  for (const auto& [number, name] : {std::pair{"7", "Bo Lin"}, {"9", "Team Red"}}) {
    Entry& entry = term.hand_in(number, result_with(60));
    entry.origin = Entry::Origin::numbered;
    entry.name = name;
  }
  CHECK(term.row("7").status == "missing");
  CHECK(term.row("8").score == 70);
  CHECK(term.row("9").status == "missing");
  CHECK_THAT(term.row("Team Red_9").review.at(0), says("gives its number, 9, to Cy Oh"));
}

TEST_CASE("A team shares its work, its extension and its marks", "[classroom]") {
  Term term(FileSet{{"policy.csv", late_policy},
                    {"roster.csv", "student,name\nana,Ana Ruiz\nbo,Bo Lin\ncy,Cy Oak\ndi,Di Elm\n"},
                    {"teams.csv", "student,team\nana,Owls\nBo Lin,owls\n"},
                    {"extensions.csv", "student,days\nbo,2\n"},
                    {"marks.csv", "student,Talk (10)\nana,9\nOwls,6\ncy,0\n"}});
  term.hand_in("owls", result_with(60), "2027-03-03 17:00");
  term.hand_in("Oak, Cy", result_with(60), "2027-03-03 17:00");
  CHECK(term.row("ana").score == 79);
  CHECK(term.row("bo").score == 76);
  CHECK(term.row("cy").score == 48);
  CHECK(term.row("di").status == "missing");
  CHECK_FALSE(term.row("di").score);
}

TEST_CASE("Two students of one name are not taken for each other", "[classroom]") {
  Term term(FileSet{{"roster.csv", "student,name\nar1,Ana Ruiz\nar2,Ana Ruiz\n"}});
  term.hand_in("Ana Ruiz", result_with(60));
  CHECK(term.row("ar1").status == "missing");
  CHECK_THAT(term.row("Ana Ruiz").review.at(0), says("ar1 or ar2"));
}

TEST_CASE("A doubt of the grader's gives no score until staff settle it", "[classroom]") {
  model::Result doubted = result_with(60);
  doubted.marks.status = model::Status::needs_review;
  doubted.observed.findings.push_back({.code = model::FindingCode::forbidden_library,
                                       .effect = model::Effect::needs_review,
                                       .message = "It sorts."});
  model::Result failed;
  failed.marks = {.status = model::Status::grader_error,
                  .sections = {{Stage::correctness, {}, 80}, {Stage::performance, {}, 20}}};
  failed.observed.grader_error = "No compiler.";

  Term term(
      FileSet{{"overrides.csv", "student,score,reason\nbo,accept,Allowed\ndi,accept,Fine\n"}});
  for (const char* id : {"ana", "bo"}) term.hand_in(id, doubted);
  for (const char* id : {"cy", "di"}) term.hand_in(id, failed);
  CHECK(term.row("ana").status == "needs_review");
  CHECK(term.row("bo").score == 70);
  CHECK(term.row("cy").status == "grader_error");
  for (const char* id : {"ana", "cy", "di"}) {
    CHECK_FALSE(term.row(id).score);
    CHECK_FALSE(term.row(id).firm_score);
  }
}

TEST_CASE("A provisional mark is in neither the firm score nor its maximum", "[classroom]") {
  model::Result estimated = result_with(60);
  estimated.marks.sections[1] = {Stage::performance, 10, 20, "It is an estimate.", {}, 0, 0};
  Term term(FileSet{{"policy.csv", late_policy}});
  term.hand_in("ana", estimated, "2027-03-02 09:00");
  CHECK(term.row("ana").score == 60);
  CHECK(term.row("ana").firm_score == 52);
  CHECK(term.row("ana").firm_max_score == 80);
}

TEST_CASE("A decision that cannot be carried out stops the run", "[classroom]") {
  const auto [name, text, message] = GENERATE(table<const char*, const char*, const char*>({
      {"overrides.csv", "student,score,reason\nana,50,", "needs a reason"},
      {"overrides.csv", "student,score,reason\nanna,50,x", "anna is not on the roster"},
      {"overrides.csv", "student,score,reason\nana,101,x", "from 0 to 100"},
      {"overrides.csv", "student,section,score,reason\nana,speed,5,x", "There are: correctness"},
      {"overrides.csv", "student,score,reason\nana,50,x\nANA,60,y", "row 2 is about the same"},
      {"marks.csv", "student,Write-up\nana,5", "\"Write-up / 10\""},
      {"extensions.csv", "student,deadline\nana,2027-02-01", "ends before the deadline"},
      {"teams.csv", "student,team\nana,a\nana,b", "in the team a already"},
      {"Overrides.xlsx", "PK", "Save it as overrides.csv"},
      {"extensions (1).csv", "student,days\nana,2", "extensions (1).csv is not read"},
      {"Copy of Extension.csv", "student,days\nana,2", "Save it as extensions.csv"},
      {"policy-2.csv", "setting,value", "Save it as policy.csv"},
  }));
  Term term(FileSet{{"policy.csv", late_policy}, {"roster.csv", "student\nana\n"}, {name, text}});
  term.hand_in("ana", result_with(60));
  CHECK_THROWS_WITH(term.row("ana"), says(message));
}

}  // namespace gpulab::classroom
