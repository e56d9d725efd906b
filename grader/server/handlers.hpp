// What answers each route. By the time that one of these is called, site.cpp has decided that the
// caller may use the route, and may see its lab or job.
#pragma once

#include "server/shown_names.hpp"

namespace gpulab::server {

// api.cpp. The editor uses the three that take work too.
Response list_labs(const Visit& visit);
Response post_check(const Visit& visit);
Response post_run(const Visit& visit);
Response post_submission(const Visit& visit);
Response list_submissions(const Visit& visit);
Response get_job(const Visit& visit);
Response cancel_job(const Visit& visit);

// student_pages.cpp
Response join(const Visit& visit);
Response sign_out(const Visit& visit);
Response home_page(const Visit& visit);
Response handout_page(const Visit& visit);
Response handout_file(const Visit& visit);
Response submissions_page(const Visit& visit);
Response feedback_page(const Visit& visit);
Response leaderboard_page(const Visit& visit);

// editor.cpp
Response editor_page(const Visit& visit);
Response get_draft(const Visit& visit);
Response put_draft(const Visit& visit);
Response get_earlier_draft(const Visit& visit);
Response get_template(const Visit& visit);
Response unpack_upload(const Visit& visit);
Response own_computer_page(const Visit& visit);
Response download_folder(const Visit& visit);
Response download_notebook(const Visit& visit);

// job_pages.cpp
Response job_page(const Visit& visit);
Response job_panel(const Visit& visit);
Response job_report(const Visit& visit);
Response job_picture(const Visit& visit);
Response job_profile(const Visit& visit);
Response job_archive(const Visit& visit);

// marks_page.cpp
Response marks_page(const Visit& visit);
Response ask_for_regrade(const Visit& visit);

// staff_pages.cpp
Response staff_page(const Visit& visit);

// class_pages.cpp
Response class_page(const Visit& visit);
Response rubric_page(const Visit& visit);
Response log_page(const Visit& visit);
Response similar_page(const Visit& visit);
Response staff_feedback_page(const Visit& visit);
Response staff_gradebook(const Visit& visit);

// review_queue.cpp
Response queue_page(const Visit& visit);
Response next_student(const Visit& visit);
Response claim_student(const Visit& visit);
Response choose_names(const Visit& visit);

// marking_page.cpp
Response marking_page(const Visit& visit);
Response edit_student(const Visit& visit);
Response students_document(const Visit& visit);

// class_changes.cpp
Response propose_change(const Visit& visit);
Response propose_upload(const Visit& visit);
Response confirm_change(const Visit& visit);
Response grade_again(const Visit& visit);

// lecturer_pages.cpp
Response settings_page(const Visit& visit);
Response term_page(const Visit& visit);
Response term_gradebook(const Visit& visit);
Response export_term(const Visit& visit);
Response exported_term(const Visit& visit);
Response invite_roster(const Visit& visit);

// The rest is shared by those files.

// The result that the job's owner may see: the public one, or the full one once it is released.
// Throws HttpError if the job has none.
model::Result result_to_show(const Visit& visit);
// Throws HttpError 503 while a worker is finding them.
std::set<std::string> secret_files_for(const Visit& visit);
// "Mon 1 Mar 2027, 17:00 CET"
std::string shown_time(const Lab& lab, classroom::Time time);
// "87.5 / 100", or why there is no mark.
std::string shown_mark(const classroom::Row& row);
Response feedback_of(const Lab& lab, const classroom::Row* row);
// Empty if the term has no slip days.
std::string slip_days_in_words(Site& site, const std::vector<Lab>& labs,
                               const std::string& student);

// The student whom the parameter `id` names.
const classroom::Person& student_in(const Visit& visit, LiveClass& live);
Json reasons_of(const classroom::Row& row, const ShownNames& names);  // Why it is in the queue.
Json move_values(const Visit& visit, const std::string& lab,
                 const std::vector<classroom::Change>& changes);
Json log_values(const Visit& visit, const classroom::AuditLog& log);  // One page of it.
// The settings that have a value in this folder's own policy.csv, and a digest of them.
std::map<std::string, std::string> settings_in(const fs::path& sheets);
std::string version_of(const std::map<std::string, std::string>& settings);
// Throws HttpError if the lab's gradebook lags behind its sheets or its files. It must have one.
void require_up_to_date(const Lab& lab);

}  // namespace gpulab::server
