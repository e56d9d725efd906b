// gpulab job KIND FOLDER: the server's worker. See jobs/job_folder.hpp.
#include <fstream>

#include "authoring/package_contents.hpp"
#include "authoring/secret_files.hpp"
#include "classroom/batch.hpp"
#include "cli/invocation.hpp"
#include "jobs/intake_checks.hpp"
#include "jobs/job_folder.hpp"
#include "report/json.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

// A cluster's task leaves its result in a store, so the job's folder serves as one.
model::Result grade_on_cluster(jobs::Scheduler& scheduler, const jobs::JobFolder& folder,
                               const model::GradeRequest& request, const course::Backend& backend,
                               const jobs::ClusterOptions& cluster) {
  execution::LabBuilders& builders =
      scheduler.this_host().builders_for(request.course, request.assignment);
  const jobs::Store store(folder.path);
  const jobs::Key key =
      jobs::KeyMaker(builders, request.options, jobs::KeyMaker::Place::cluster)
          .key_for(store.keep(request.submission, [](const fs::path&) {}), &backend);
  jobs::SlurmExecutor executor(scheduler.host(), store, builders.assignment().limits,
                               request.options.device, cluster);
  scheduler.grade_into(store, {{request, key}}, executor);
  model::Result result = store.load(key, builders.assignment()).result;
  result.submission = request.submission;
  return result;
}

model::Json grade_job(const Invocation& invocation, jobs::Scheduler& scheduler,
                      const jobs::JobFolder& folder, const model::Json& json) {
  auto request = model::decode<model::GradeRequest>(json);
  const course::Course course = invocation.course();
  request.course = course.root();
  const course::Backend* backend = jobs::backend_for(course, course.assignment(request.assignment),
                                                     request.submission, request.options);
  request.options.device = invocation.grading_options().device;
  request.options = jobs::options_for(backend, request.options);
  const auto cluster = cluster_of(invocation);
  return report::json_of(cluster && backend != nullptr
                             ? grade_on_cluster(scheduler, folder, request, *backend, *cluster)
                             : scheduler.grade(request));
}

model::Json mark_lab(const Invocation& invocation, jobs::Scheduler& scheduler, const fs::path& term,
                     const model::Json& request) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(request.at("assignment"));
  const fs::path folder = term / "labs" / assignment.id;
  if (request.at("grades") == false) {
    classroom::rescore(folder, course, classroom::Writing::for_server, scheduler.host().waiting);
    return {{"left", 0}, {"failed", 0}};
  }
  const fs::file_time_type::duration retries_before(
      request.at("retries_before").get<std::int64_t>());
  const classroom::BatchOutcome outcome =
      classroom::run_batch(scheduler, course, assignment, invocation.grading_options(),
                           {.out = folder,
                            .cluster = cluster_of(invocation),
                            .portion = classroom::Portion{request.at("most_gradings"),
                                                          fs::file_time_type(retries_before)},
                            .writing = classroom::Writing::for_server});
  return {{"left", outcome.left_to_grade}, {"failed", outcome.failed}};
}

model::Json prepare_lab(const Invocation& invocation, const jobs::Scheduler& scheduler,
                        const model::Json& request) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(request.at("assignment"));
  return authoring::secret_files(
      scheduler.host(), assignment,
      authoring::public_files(course, assignment, {}, invocation.installation()));
}

}  // namespace

Exit job(const Invocation& invocation) {
  const auto kind = from_name<jobs::WorkKind>(invocation.arguments()[0]);
  if (!kind) throw UsageError("Only `gpulab serve` runs this command.");
  const jobs::JobFolder folder{invocation.arguments()[1]};
  const fs::path term = folder.path.parent_path().parent_path();
  const model::Json request = model::Json::parse(read_file(folder.request()));

  execution::HostContext host =
      invocation.host(cluster_of(invocation) ? Code::none : Code::others, {term});
  std::mutex one_writer;
  host.progress = host.waiting = [&](std::string_view doing) {
    const std::scoped_lock lock(one_writer);
    std::ofstream(folder.progress()) << doing;
  };
  jobs::Scheduler scheduler(std::move(host));
  replace_private_file(
      folder.result(),
      model::dump(kind == jobs::WorkKind::grade  ? grade_job(invocation, scheduler, folder, request)
                  : kind == jobs::WorkKind::mark ? mark_lab(invocation, scheduler, term, request)
                                                 : prepare_lab(invocation, scheduler, request)));
  return Exit::done;
}

}  // namespace gpulab::cli
