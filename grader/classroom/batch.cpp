#include "classroom/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/class_page.hpp"
#include "classroom/collected.hpp"
#include "classroom/feedback.hpp"
#include "classroom/gradebook.hpp"
#include "classroom/own_files.hpp"
#include "classroom/returned_file.hpp"
#include "classroom/similarity.hpp"
#include "jobs/intake_checks.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

// A hash of the rubric's numbers, which change marks without changing what is observed.
std::string digest_of(const course::Rubric& rubric) {
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {}", rubric.error_handling_marks, rubric.silent_share,
                  rubric.safety_marks, rubric.default_deduction, rubric.performance_marks,
                  rubric.naive_share, rubric.handout_slack, rubric.zero_at_naive);
  for (const course::Rubric::Group& group : rubric.groups) text += fmt::format(" {}", group.marks);
  for (const auto& [code, marks] : rubric.penalties) text += fmt::format(" {} {}", code, marks);
  std::map<std::string, double> deductions;
  for (const auto& [code, marks] : rubric.deductions) deductions[name_of(code)] = marks;
  for (const auto& [code, marks] : deductions) text += fmt::format(" {} {}", code, marks);
  return digest(text).substr(0, 16);
}

// Says which reference a submission is a close copy of.
class CopyFinder {
 public:
  CopyFinder(const course::Course& course, const course::Assignment& assignment)
      : fingerprinter_(course, assignment) {
    for (const Work& work : references_of(course, assignment)) {
      names_.push_back(work.name);
      references_.push_back(fingerprinter_.fingerprints_of(work.files));
    }
  }

  [[nodiscard]] std::optional<std::string> remark_on(const FileSet& files) const {
    const Fingerprints own = fingerprinter_.fingerprints_of(files);
    const auto [place, similarity] = closest_to(own, references_);
    if (similarity < close_copy) return std::nullopt;
    return fmt::format("It is a close copy ({:.0f}%) of {}.", 100 * similarity, names_[place]);
  }

 private:
  Fingerprinter fingerprinter_;
  std::vector<std::string> names_;
  std::vector<Fingerprints> references_;
};

class Batch {
 public:
  Batch(jobs::Scheduler& scheduler, const course::Course& course,
        const course::Assignment& assignment, model::GradeOptions options,
        const BatchOptions& batch)
      : scheduler_(&scheduler),
        course_(&course),
        assignment_(&assignment),
        options_(std::move(options)),
        batch_(&batch),
        store_(open_class_folder(batch.out)),
        lock_(lock_class_folder(batch.out, scheduler.host().waiting)),
        own_(batch.out),
        before_(has_class_marks(batch.out) ? std::optional(read_class_marks(batch.out))
                                           : std::nullopt),
        class_marks_(new_class_marks()),
        staff_(class_marks_.sheets_folder(batch.out)),
        nominal_(nominal_marks(assignment)) {}

  BatchOutcome run() {
    require_same_secret();
    read_submissions();
    staff_.enrol(intake_.entries, nominal_);
    write_blank_sheets(class_marks_.sheets_folder(batch_->out));
    BatchOutcome outcome{.source = intake_.description};
    if (!grade(outcome)) return outcome;
    const Overview overview = write_feedback();
    add_notices();
    if (before_) outcome.changes = changes_between(*before_, class_marks_);
    if (batch_->portion) drop_new_attempts(outcome.changes);
    if (!outcome.changes.empty() || fs::exists(regrading()))
      outcome.history = keep_history(outcome.changes);

    own_.write("gradebook.csv", to_gradebook(class_marks_));
    class_marks_.notices.insert(class_marks_.notices.end(), own_.notices().begin(),
                                own_.notices().end());
    own_.write("class.html", to_class_page(class_marks_, overview, outcome.changes));
    // This is written last, because the next run compares its marks with it.
    replace_private_file(batch_->out / "class.json", to_json(class_marks_));
    outcome.class_marks = std::move(class_marks_);
    return outcome;
  }

 private:
  [[nodiscard]] ClassMarks new_class_marks() const {
    const course::Assignment& assignment = *assignment_;
    if (before_ && before_->assignment != assignment.id) {
      throw UsageError(
          fmt::format("{} has the class's marks for {}. Give each lab a folder of its own.",
                      batch_->out.string(), before_->assignment));
    }
    if (batch_->sheets && !fs::is_directory(*batch_->sheets)) {
      throw UsageError("--staff: there is no folder " + batch_->sheets->string() + ".");
    }
    const fs::path course = fs::canonical(course_->root());
    ClassMarks class_marks{
        .assignment = assignment.id,
        .title = assignment.title,
        .course = course == fs::canonical(scheduler_->host().installation.course()) ? "" : course,
        .backend = options_.backend,
        .sheets = batch_->sheets ? fs::canonical(*batch_->sheets).string()
                                 : (before_ ? before_->sheets : "")};
    if (!class_marks.sheets.empty() && !fs::is_directory(class_marks.sheets)) {
      throw UsageError(
          fmt::format("The staff's sheets were in {}. Say with --staff where they are now.",
                      class_marks.sheets));
    }
    class_marks.sheets_digest = digest_of_sheets(class_marks.sheets_folder(batch_->out));
    return class_marks;
  }

  void require_same_secret() const {
    if (!before_ || std::ranges::count(batch_->regrade, "all") > 0) return;
    const bool changed = std::ranges::any_of(before_->rows, [&](const Row& row) {
      return row.attempts > 0 && store_.used_another_secret(row.key, course_->secret());
    });
    if (!changed) return;
    throw UsageError(fmt::format(
        "This class was graded with another secret, so its secret cases would change. Nothing was "
        "graded.\n"
        "  To keep the cases: copy the old secret to {}. If the course had no such file, the "
        "secret is ~/.local/state/gpulab/secret of the user and machine that graded it.\n"
        "  To grade everybody again on new cases: add --regrade all.",
        (course_->root() / "course.secret").string()));
  }

  // Results that are being made again wait here, so that a run that is killed does not start over.
  [[nodiscard]] fs::path regrading() const { return batch_->out / "history/regrading"; }

  void read_into_store(Entry& entry) {
    entry.submission = store_.keep(read_entry(entry, *assignment_),
                                   [&](const fs::path& changed) { own_.set_aside(changed); });
  }

  Intake read_source() {
    const fs::path scratch = batch_->out / ".unpacked";
    fs::remove_all(scratch);
    make_private_folder(scratch);
    const Calendar& calendar = staff_.policy().calendar;
    Intake intake =
        take_in({batch_->source, scratch, batch_->out}, class_marks_.assignment, calendar);
    for (Entry& entry : intake.entries) {
      read_into_store(entry);
      if (entry.time && entry.origin != Entry::Origin::drop_box)
        intake.time_rules = calendar.rules();
    }
    fs::remove_all(scratch);
    return intake;
  }

  [[nodiscard]] Intake recall_source(const Collected& collected) const {
    const std::optional<Intake> intake = collected.remembered_source();
    if (!intake && before_ &&
        std::ranges::any_of(before_->rows, [](const Row& row) { return row.attempts > 0; })) {
      throw UsageError(
          fmt::format("{} does not record where its submissions came from. Run `gpulab batch` with "
                      "their folder or download once more.",
                      batch_->out.string()));
    }
    if (intake && !intake->time_rules.empty() &&
        intake->time_rules != staff_.policy().calendar.rules()) {
      throw UsageError(
          "The time zone or the order of dates has changed, so the download's times must be read "
          "again. Run `gpulab batch` with the download once more.");
    }
    return intake.value_or(Intake{.description = "the server"});
  }

  // Attempts that came to the server belong to the class whatever its source. There may be very
  // many, so only those that may count are read, in grade().
  void read_submissions() {
    scheduler_->host().progress("Reading the submissions");
    const Collected collected(batch_->out);
    intake_ = batch_->source.empty() ? recall_source(collected) : read_source();
    collected.remember_source(intake_);
    std::ranges::copy_if(collected.entries(), std::back_inserter(intake_.entries),
                         &Entry::is_from_server);
    if (intake_.entries.empty()) {
      throw UsageError(
          fmt::format("{} holds no submission yet. Name the folder or the download that has them.",
                      batch_->out.string()));
    }
  }

  // A mark that moves because its student has submitted again is no news.
  void drop_new_attempts(std::vector<Change>& changes) const {
    const auto source_in = [](const ClassMarks& marks, const std::string& student) {
      const auto row = std::ranges::find(marks.rows, student, &Row::student);
      return row != marks.rows.end() ? row->source : "";
    };
    std::erase_if(changes, [&](const Change& change) {
      return before_ &&
             source_in(*before_, change.student) != source_in(class_marks_, change.student);
    });
  }

  [[nodiscard]] std::set<const Person*> to_regrade() const {
    std::set<const Person*> people;
    for (const std::string& who : batch_->regrade) {
      const std::vector<Person*> named = staff_.roster().with_id(who);
      if (who != "all" && named.size() != 1) {
        throw UsageError(fmt::format(
            "--regrade: no one student has the id \"{}\". Give one from the gradebook, or all.",
            who));
      }
      for (const Person& person : staff_.roster().people()) {
        if (who == "all" || &person == named[0]) people.insert(&person);
      }
    }
    return people;
  }

  void make_keys() {
    using Place = jobs::KeyMaker::Place;
    jobs::KeyMaker keys(scheduler_->this_host().builders_for(course_->root(), assignment_->id),
                        options_, batch_->cluster ? Place::cluster : Place::here);
    const std::set<const Person*> again = to_regrade();
    for (const Person& person : staff_.roster().people()) {
      for (const Entry* attempt : attempts_that_may_count(staff_.about(person), staff_.policy())) {
        Entry& entry = intake_.entries[static_cast<std::size_t>(attempt - intake_.entries.data())];
        if (entry.submission.empty()) read_into_store(entry);
        const course::Backend* backend = backends_[entry.submission] = jobs::backend_for(
            *course_, *assignment_, store_.submission(entry.submission), options_);
        const jobs::Key& key = keys_[entry.submission] = keys.key_for(entry.submission, backend);
        if (again.contains(&person)) store_.retire(key, regrading());
      }
    }
  }

  // Narrows `due` to the portion. Returns false if some of the others have never been tried.
  bool take_portion(const Portion& portion, std::vector<jobs::Key>& due,
                    BatchOutcome& outcome) const {
    std::erase_if(due, [&](const jobs::Key& key) {
      return store_.time_of_error(key) > portion.retries_before;
    });
    const auto tried = std::ranges::stable_partition(
        due, [&](const jobs::Key& key) { return !store_.time_of_error(key); });
    const std::size_t untried = due.size() - tried.size();
    const std::size_t count =
        std::min(untried > 0 ? std::min(untried, portion.most_gradings) : 1, due.size());
    outcome.left_to_grade = due.size() - count;
    due.resize(count);
    // If this process dies on a submission that is graded alone, the next one passes over it.
    if (count == 1 && (untried == 0 || portion.most_gradings == 1))
      store_.save_unfinished(due[0], *assignment_);
    return count >= untried;
  }

  // Returns false if it is too early to write the gradebook.
  bool grade(BatchOutcome& outcome) {
    make_keys();
    std::vector<jobs::Key> due;
    for (const auto& [submission, key] : keys_) {
      if (!store_.has_result(key)) due.push_back(key);
    }
    const std::vector<jobs::Key> missing = due;
    const bool is_complete = !batch_->portion || take_portion(*batch_->portion, due, outcome);
    run_gradings(due);
    outcome.graded_now = due.size();
    outcome.graded_before = keys_.size() - missing.size();
    for (const jobs::Key& key : missing) {
      if (store_.has_result(key)) {
        store_.forget_error(key);
      } else if (store_.time_of_error(key)) {
        ++outcome.failed;
      }
    }
    return is_complete;
  }

  void run_gradings(const std::vector<jobs::Key>& due) {
    std::vector<jobs::Job> here;
    std::vector<jobs::Job> on_cluster;
    for (const jobs::Key& key : due) {
      const std::string& submission = key.submission;
      if (!batch_->portion) store_.forget_error(key);
      const course::Backend* backend = backends_.at(submission);
      // A submission that fits no back end has nothing to run, so it needs no node.
      (batch_->cluster && backend != nullptr ? on_cluster : here)
          .push_back({{course_->root(), assignment_->id, store_.submission(submission),
                       jobs::options_for(backend, options_)},
                      key});
    }
    scheduler_->grade_into(store_, here, scheduler_->this_host());
    if (!batch_->cluster) return;
    jobs::SlurmExecutor cluster(scheduler_->host(), store_, assignment_->limits, options_.device,
                                *batch_->cluster);
    scheduler_->grade_into(store_, on_cluster, cluster);
  }

  [[nodiscard]] Graded load(const Entry& entry) const {
    const jobs::Key& key = keys_.at(entry.submission);
    Graded graded{&entry, key, store_.load(key, *assignment_).result};
    store_.update_marks(key, graded.result.marks);
    return graded;
  }

  Overview write_feedback() {
    scheduler_->host().progress("Writing the feedback");
    std::vector<const Person*> people;
    for (const Person& person : staff_.roster().people()) people.push_back(&person);
    std::ranges::sort(people, {}, &Person::id);
    const CopyFinder copies(*course_, *assignment_);
    Overview overview;

    for (const Person* person : people) {
      const Decisions& decided = staff_.about(*person);
      std::vector<Graded> graded;
      for (const Entry* entry : attempts_that_may_count(decided, staff_.policy()))
        graded.push_back(load(*entry));
      auto [row, counted] = make_row(*person, staff_, graded, nominal_);
      row.rubric = digest_of(assignment_->rubric);
      if (counted != nullptr) {
        row.result = store_.file_of(counted->key);
        row.feedback = feedback_file_of(person->id);
        if (auto remark = copies.remark_on(counted->result.submission.files))
          row.remarks.push_back(*remark);
        own_.write(row.feedback, to_feedback(row, counted->result, decided.comment));
        if (const auto file = text_feedback_file_of(row))
          own_.write(*file, to_text_feedback(row, counted->result, decided.comment));
        overview.add(class_marks_.rows.size(), counted->result);
      }
      if (!person->listed && staff_.roster().is_given())
        class_marks_.unknown.push_back(row.student);
      if (const auto due = std::max(decided.extension, staff_.policy().deadline)) {
        class_marks_.last_deadline =
            std::max(class_marks_.last_deadline.value_or(0),
                     (*due + staff_.policy().grace).time_since_epoch().count());
      }
      class_marks_.rows.push_back(std::move(row));
    }
    own_.delete_stale("feedback");
    return overview;
  }

  void add_notices() {
    class_marks_.notices = intake_.strays;
    class_marks_.notices.insert(class_marks_.notices.end(), staff_.notices().begin(),
                                staff_.notices().end());
    const auto untimed = std::ranges::count_if(class_marks_.rows, [](const Row& row) {
      return row.attempts > 0 && row.submitted.empty() && row.score;
    });
    if (staff_.policy().deadline && untimed > 0) {
      class_marks_.notices.push_back(fmt::format(
          "Taken as on time, since no time is known: {}. Times can be given in times.csv.",
          counted(static_cast<std::size_t>(untimed), "submission")));
    }
  }

  [[nodiscard]] fs::path keep_history(const std::vector<Change>& changes) const {
    fs::path folder;
    for (int number = 1; folder.empty() || fs::exists(folder / "changes.csv"); ++number) {
      folder = batch_->out / "history" / std::to_string(number);
    }
    if (before_) {
      replace_private_file(folder / "gradebook.csv", to_gradebook(*before_));
      replace_private_file(folder / "class.json", to_json(*before_));
    }
    replace_private_file(folder / "changes.csv", to_csv(changes));
    if (fs::exists(regrading())) fs::rename(regrading(), folder / "results");
    return folder;
  }

  jobs::Scheduler* scheduler_;
  const course::Course* course_;
  const course::Assignment* assignment_;
  model::GradeOptions options_;
  const BatchOptions* batch_;
  jobs::Store store_;
  FileLock lock_;
  OwnFiles own_;
  std::optional<ClassMarks> before_;
  ClassMarks class_marks_;
  Staff staff_;
  model::Marks nominal_;
  Intake intake_;
  std::map<std::string, const course::Backend*> backends_;  // By submission.
  std::map<std::string, jobs::Key> keys_;  // By submission, for the attempts that may count.
};

}  // namespace

BatchOutcome run_batch(jobs::Scheduler& scheduler, const course::Course& course,
                       const course::Assignment& assignment, model::GradeOptions options,
                       const BatchOptions& batch) {
  if (batch.source.empty() && !fs::is_directory(batch.out)) {
    throw UsageError("Name the folder or the download that has the submissions.");
  }
  if (!batch.source.empty() && !fs::exists(batch.source))
    throw UsageError(batch.source.string() + " does not exist.");
  if (std::error_code missing; fs::equivalent(batch.source, batch.out, missing)) {
    throw UsageError("--out cannot be the folder that has the submissions. Name another.");
  }
  options.secret_seeds = model::secret_seeds(assignment, course.secret());
  return Batch(scheduler, course, assignment, std::move(options), batch).run();
}

}  // namespace gpulab::classroom
