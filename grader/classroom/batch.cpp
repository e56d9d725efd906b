#include "classroom/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/class_page.hpp"
#include "classroom/feedback.hpp"
#include "classroom/gradebook.hpp"
#include "classroom/marker.hpp"
#include "classroom/similarity.hpp"
#include "classroom/slurm.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

// It holds the secret cases' seeds and everybody's work, so a new one is the user's alone.
fs::path open_folder(const fs::path& out) {
  if (fs::exists(out) && !fs::is_directory(out))
    throw UsageError(out.string() + " is a file. Name a folder.");
  if (fs::create_directories(out)) fs::permissions(out, fs::perms::owner_all);
  const bool is_ours = fs::exists(out / ".lock") || has_ledger(out);
  for (const char* name : {"submissions", "feedback", "results", "gradebook.csv"}) {
    if (is_ours || !fs::exists(out / name)) continue;
    throw UsageError(
        fmt::format("{} is not gpulab's, and would be written over. Give --out a new folder.",
                    (out / name).string()));
  }
  return out;
}

// What only the numbers of a rubric decide.
std::string digest_of(const course::Rubric& rubric) {
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {}", rubric.error_handling_marks, rubric.silent_share,
                  rubric.safety_marks, rubric.default_deduction, rubric.performance_marks,
                  rubric.naive_share, rubric.handout_slack, rubric.zero_at_naive);
  for (const course::Rubric::Group& group : rubric.groups) text += fmt::format(" {}", group.marks);
  for (const auto& costs : {rubric.penalties, rubric.deductions}) {
    for (const auto& [code, marks] : costs) text += fmt::format(" {} {}", code, marks);
  }
  return digest(text).substr(0, 16);
}

// Its sections have their maxima, and no scores.
grading::Marks nominal_marks(const course::Assignment& assignment) {
  grading::Observations nothing{grading::all_stages(), assignment.fault_classes};
  nothing.grader_error = "";
  return grading::mark(nothing, assignment.rubric);
}

// Says which reference a submission is a close copy of.
class CopyFinder {
 public:
  explicit CopyFinder(const trial::Rigs& rigs) : fingerprinter_(rigs.course(), rigs.assignment()) {
    for (const Work& work : references_of(rigs.course(), rigs.assignment())) {
      names_.push_back(work.name);
      references_.push_back(fingerprinter_.prints_of(work.files));
    }
  }

  [[nodiscard]] std::optional<std::string> remark_on(const FileSet& files) const {
    const Prints own = fingerprinter_.prints_of(files);
    const auto [place, similarity] = closest_to(own, references_);
    if (similarity < close_copy) return std::nullopt;
    return fmt::format("It is a close copy ({:.0f}%) of {}.", 100 * similarity, names_[place]);
  }

 private:
  Fingerprinter fingerprinter_;
  std::vector<std::string> names_;
  std::vector<Prints> references_;
};

class Batch {
 public:
  Batch(trial::Rigs& rigs, grading::Options options, const BatchOptions& batch)
      : rigs_(&rigs),
        options_(std::move(options)),
        batch_(&batch),
        store_(open_folder(batch.out)),
        lock_(batch.out / ".lock",
              [&] { rigs.workshop().progress("Waiting for another run on this folder"); }),
        before_(has_ledger(batch.out) ? std::optional(read_ledger(batch.out)) : std::nullopt),
        ledger_(new_ledger()),
        staff_(ledger_.sheets_folder(batch.out)),
        nominal_(nominal_marks(rigs.assignment())) {}

  BatchOutcome run() {
    read_submissions();
    staff_.enrol(intake_.entries, nominal_);
    write_blank_sheets(ledger_.sheets_folder(batch_->out));
    BatchOutcome outcome{.source = intake_.description};
    grade(outcome);
    const Overview overview = write_feedback();
    add_notices();
    if (before_) outcome.changes = changes_between(*before_, ledger_);
    if (!outcome.changes.empty() || fs::exists(regrading()))
      outcome.history = keep_history(outcome.changes);

    replace_file(batch_->out / "gradebook.csv", to_gradebook(ledger_));
    replace_file(batch_->out / "class.html", to_class_page(ledger_, overview, outcome.changes));
    replace_file(batch_->out / "class.json",
                 to_json(ledger_));  // Last: the next run compares with it.
    outcome.ledger = std::move(ledger_);
    return outcome;
  }

 private:
  [[nodiscard]] Ledger new_ledger() const {
    const course::Assignment& assignment = rigs_->assignment();
    if (before_ && before_->assignment != assignment.id) {
      throw UsageError(
          fmt::format("{} has the class's marks for {}. Give each lab a folder of its own.",
                      batch_->out.string(), before_->assignment));
    }
    if (batch_->sheets && !fs::is_directory(*batch_->sheets)) {
      throw UsageError("--staff: there is no folder " + batch_->sheets->string() + ".");
    }
    const fs::path course = fs::canonical(rigs_->course().root());
    Ledger ledger{.assignment = assignment.id,
                  .title = assignment.title,
                  .course = course == fs::canonical(rigs_->workshop().kit.course()) ? "" : course,
                  .backend = options_.backend,
                  .sheets = batch_->sheets ? fs::canonical(*batch_->sheets).string()
                                           : (before_ ? before_->sheets : "")};
    if (!ledger.sheets.empty() && !fs::is_directory(ledger.sheets)) {
      throw UsageError(fmt::format(
          "The staff's sheets were in {}. Say with --staff where they are now.", ledger.sheets));
    }
    ledger.sheets_digest = digest_of_sheets(ledger.sheets_folder(batch_->out));
    return ledger;
  }

  // Results that are being made again wait here, so that a run that is killed does not start over.
  [[nodiscard]] fs::path regrading() const { return batch_->out / "history/regrading"; }

  void read_submissions() {
    rigs_->workshop().progress("Reading the submissions");
    const fs::path scratch = batch_->out / ".unpacked";
    fs::remove_all(scratch);
    fs::create_directory(scratch);
    intake_ = take_in({batch_->source, scratch, batch_->out / "collected", batch_->out},
                      ledger_.assignment, staff_.policy().calendar);
    for (Entry& entry : intake_.entries) {
      const submission::Submission read = read_entry(entry, rigs_->assignment());
      entry.submission = store_.keep(read);
      backends_[entry.submission] = backend_for(*rigs_, read, options_);
    }
    fs::remove_all(scratch);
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

  void grade(BatchOutcome& outcome) {
    Keys keys(*rigs_, options_, batch_->sbatch ? Keys::Place::cluster : Keys::Place::here);
    const std::set<const Person*> again = to_regrade();
    for (const Person& person : staff_.roster().people()) {
      for (const Entry* entry : attempts_that_may_count(staff_.about(person), staff_.policy())) {
        const Key& key = keys_[entry->submission] =
            keys.of(entry->submission, backends_.at(entry->submission));
        if (again.contains(&person)) store_.retire(key, regrading());
      }
    }
    std::vector<Key> here;
    std::vector<Key> elsewhere;
    for (const auto& [submission, key] : keys_) {
      if (store_.has_result(key)) continue;
      store_.forget_error(key);
      // With no back end there is nothing to run.
      (batch_->sbatch && backends_.at(submission) != nullptr ? elsewhere : here).push_back(key);
    }
    outcome.graded_now = here.size() + elsewhere.size();
    outcome.graded_before = keys_.size() - outcome.graded_now;
    grade_all(*rigs_, store_, here, options_);
    if (batch_->sbatch) grade_on_cluster(*rigs_, store_, elsewhere, options_, *batch_->sbatch);
  }

  [[nodiscard]] Graded load(const Entry& entry) const {
    const Key& key = keys_.at(entry.submission);
    Graded graded{&entry, key, store_.load(key, rigs_->assignment()).result};
    const course::Backend* backend = backends_.at(entry.submission);
    if (const auto& device = graded.result.device; device && backend != nullptr) {
      graded.rough_device =
          std::ranges::any_of(backend->devices, [&](const course::Backend::Device& one) {
            return one.kind == device->kind && one.provisional;
          });
    }
    return graded;
  }

  Overview write_feedback() {
    rigs_->workshop().progress("Writing the feedback");
    std::vector<const Person*> people;
    for (const Person& person : staff_.roster().people()) people.push_back(&person);
    std::ranges::sort(people, {}, &Person::id);
    const CopyFinder copies(*rigs_);
    Overview overview;
    std::set<fs::path> pages;
    for (const Person* person : people) {
      const Decisions& decided = staff_.about(*person);
      std::vector<Graded> graded;
      for (const Entry* entry : attempts_that_may_count(decided, staff_.policy()))
        graded.push_back(load(*entry));
      auto [row, counted] = make_row(*person, staff_, graded, nominal_);
      row.rubric = digest_of(rigs_->assignment().rubric);
      if (counted != nullptr) {
        row.result = store_.file_of(counted->key);
        row.feedback = feedback_file_of(person->id);
        if (auto remark = copies.remark_on(counted->result.submission.files))
          row.remarks.push_back(*remark);
        replace_file(*pages.insert(batch_->out / row.feedback).first,
                     to_feedback(row, counted->result, decided.comment));
        overview.add(ledger_.rows.size(), counted->result);
      }
      if (!person->listed && staff_.roster().is_given()) ledger_.unknown.push_back(row.student);
      if (const auto due = std::max(decided.extension, staff_.policy().deadline)) {
        ledger_.last_deadline = std::max(ledger_.last_deadline.value_or(0),
                                         (*due + staff_.policy().grace).time_since_epoch().count());
      }
      ledger_.rows.push_back(std::move(row));
    }
    for (const fs::path& page : fs::directory_iterator(batch_->out / "feedback")) {
      if (!pages.contains(page)) fs::remove(page);
    }
    return overview;
  }

  void add_notices() {
    ledger_.notices = intake_.strays;
    ledger_.notices.insert(ledger_.notices.end(), staff_.unmatched_rows().begin(),
                           staff_.unmatched_rows().end());
    const auto untimed = std::ranges::count_if(ledger_.rows, [](const Row& row) {
      return row.attempts > 0 && row.submitted.empty() && row.score;
    });
    if (staff_.policy().deadline && untimed > 0) {
      ledger_.notices.push_back(fmt::format(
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
      replace_file(folder / "gradebook.csv", to_gradebook(*before_));
      replace_file(folder / "class.json", to_json(*before_));
    }
    replace_file(folder / "changes.csv", to_csv(changes));
    if (fs::exists(regrading())) fs::rename(regrading(), folder / "results");
    return folder;
  }

  trial::Rigs* rigs_;
  grading::Options options_;
  const BatchOptions* batch_;
  Store store_;
  FileLock lock_;
  std::optional<Ledger> before_;
  Ledger ledger_;
  Staff staff_;
  grading::Marks nominal_;
  Intake intake_;
  std::map<std::string, const course::Backend*> backends_;  // By submission,
  std::map<std::string, Key> keys_;                         // and of those that may count.
};

}  // namespace

BatchOutcome run_batch(trial::Rigs& rigs, grading::Options options, const BatchOptions& batch) {
  if (!fs::exists(batch.source)) throw UsageError(batch.source.string() + " does not exist.");
  if (std::error_code missing; fs::equivalent(batch.source, batch.out, missing)) {
    throw UsageError("--out cannot be the folder that has the submissions. Name another.");
  }
  options.seeds = grading::secret_seeds(rigs.assignment(), options.secret.value_or(""));
  return Batch(rigs, std::move(options), batch).run();
}

}  // namespace gpulab::classroom
