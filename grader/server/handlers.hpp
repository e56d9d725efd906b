// What answers each route. By the time that one of these is called, site.cpp has decided that the
// caller may use the route, and may see its lab or job.
#pragma once

#include "server/site.hpp"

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

// staff_pages.cpp
Response staff_page(const Visit& visit);
Response staff_lab_page(const Visit& visit);
Response staff_student_page(const Visit& visit);
Response staff_feedback_page(const Visit& visit);
Response staff_gradebook(const Visit& visit);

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
// The values of submissions.html, for one student.
Json submissions_of(const Visit& visit, const std::string& student);
Response feedback_of(const Lab& lab, const classroom::Row* row);

}  // namespace gpulab::server
