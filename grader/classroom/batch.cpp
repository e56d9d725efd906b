#include "classroom/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/collected.hpp"
#include "classroom/documents.hpp"
#include "jobs/intake_checks.hpp"
#include "support/errors.hpp"

namespace gpulab::classroom {
namespace {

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
        store_(batch.out),
        writer_(batch.out, course, assignment, batch.writing, scheduler.host().waiting) {}

  BatchOutcome run() {
    require_same_secret();
    class_ = &writer_.open(header(), [&](const Calendar& calendar) { return attempts(calendar); });
    BatchOutcome outcome{.source = class_->intake().description};
    if (!grade(outcome)) return outcome;
    GradedClass::Gradings gradings;
    for (auto [submission, key] : keys_) {
      key.submission.clear();
      gradings.insert(key);
    }
    scheduler_->host().progress("Writing the feedback");
    outcome.written = writer_.write(gradings);
    return outcome;
  }

 private:
  [[nodiscard]] ClassMarks header() const {
    if (batch_->sheets && !fs::is_directory(*batch_->sheets)) {
      throw UsageError("--staff: there is no folder " + batch_->sheets->string() + ".");
    }
    const fs::path course = fs::canonical(course_->root());
    const ClassMarks* before = writer_.before();
    return {
        .course = course == fs::canonical(scheduler_->host().installation.course()) ? "" : course,
        .backend = options_.backend,
        .sheets = batch_->sheets ? fs::canonical(*batch_->sheets).string()
                                 : (before != nullptr ? before->sheets : "")};
  }

  void require_same_secret() const {
    const ClassMarks* before = writer_.before();
    if (before == nullptr || std::ranges::count(batch_->regrade, "all") > 0) return;
    const bool changed = std::ranges::any_of(before->rows, [&](const Row& row) {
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

  // Attempts that came to the server belong to the class whatever its source.
  Intake attempts(const Calendar& calendar) {
    scheduler_->host().progress("Reading the submissions");
    const fs::path& out = batch_->out;
    const Collected collected(out);
    Intake intake;
    if (batch_->source.empty()) {
      intake = recorded_attempts(out, writer_.before());
      if (!collected.remembered_source()) collected.remember_source({intake.description});
    } else {
      intake = read_attempts(batch_->source, out, *assignment_, calendar, writer_.own_files());
      if (batch_->writing != Writing::preview) collected.remember_source(intake);
      add_attempts_from_server(out, intake);
    }
    if (intake.entries.empty()) {
      throw UsageError(
          fmt::format("{} holds no submission yet. Name the folder or the download that has them.",
                      out.string()));
    }
    return intake;
  }

  [[nodiscard]] std::set<const Person*> to_regrade() const {
    std::set<const Person*> people;
    for (const std::string& who : batch_->regrade) {
      const std::vector<Person*> named = class_->staff().roster().with_id(who);
      if (who != "all" && named.size() != 1) {
        throw UsageError(fmt::format(
            "--regrade: no one student has the id \"{}\". Give one from the gradebook, or all.",
            who));
      }
      for (const Person& person : class_->staff().roster().people()) {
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
    for (const Person& person : class_->staff().roster().people()) {
      for (const Entry* attempt :
           attempts_that_may_count(class_->staff().about(person), class_->staff().policy())) {
        const std::string& submission = class_->submission_of(
            *attempt, [&](const fs::path& changed) { writer_.own_files().set_aside(changed); });
        const course::Backend* backend = backends_[submission] =
            jobs::backend_for(*course_, *assignment_, store_.submission(submission), options_);
        const jobs::Key& key = keys_[submission] = keys.key_for(submission, backend);
        if (again.contains(&person)) store_.retire(key, writer_.regrading());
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

  jobs::Scheduler* scheduler_;
  const course::Course* course_;
  const course::Assignment* assignment_;
  model::GradeOptions options_;
  const BatchOptions* batch_;
  jobs::Store store_;
  MarksWriter writer_;
  GradedClass* class_ = nullptr;
  std::map<std::string, const course::Backend*> backends_;  // By submission.
  std::map<std::string, jobs::Key> keys_;  // By submission, for the attempts that may count.
};

}  // namespace

Intake read_attempts(const fs::path& source, const fs::path& class_folder,
                     const course::Assignment& assignment, const Calendar& calendar,
                     OwnFiles& own_files) {
  const fs::path scratch = class_folder / ".unpacked";
  fs::remove_all(scratch);
  make_private_folder(scratch);
  Intake intake = take_in({source, scratch, class_folder}, assignment.id, calendar);
  for (Entry& entry : intake.entries) {
    entry.submission =
        jobs::Store(class_folder).keep(read_entry(entry, assignment), [&](const fs::path& changed) {
          own_files.set_aside(changed);
        });
    entry.documents = keep_documents(entry, assignment, class_folder);
    if (entry.time && entry.origin != Entry::Origin::drop_box) intake.time_rules = calendar.rules();
  }
  fs::remove_all(scratch);
  return intake;
}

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
  if (batch.writing == Writing::preview && !batch.regrade.empty())
    throw UsageError("--regrade replaces stored results, so it cannot be used with --preview.");
  options.secret_seeds = model::secret_seeds(assignment, course.secret());
  return Batch(scheduler, course, assignment, std::move(options), batch).run();
}

}  // namespace gpulab::classroom
