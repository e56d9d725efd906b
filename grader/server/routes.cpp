// Every route, and who may use it. access_test.cpp tries each one as each kind of caller.
#include "server/handlers.hpp"

namespace gpulab::server {
namespace {

Response health(const Visit& /*visit*/) { return {.body = "ok\n"}; }
Response asset(const Visit& visit) { return visit.site.pages.asset(visit.names.at("*")); }

using enum Who;

constexpr std::size_t most_form_bytes = 64U << 10U;
constexpr std::size_t most_download_bytes = 90U << 20U;

constexpr std::array all_routes{
    Route{"GET", "/healthz", anybody, health},
    Route{"GET", "/static/{*}", anybody, asset},
    Route{"GET", "/join/{token}", anybody, join},

    Route{"GET", "/api/v1/labs", signed_in, list_labs},
    Route{"POST", "/api/v1/labs/{lab}/checks", signed_in, post_check, most_upload_bytes},
    Route{"POST", "/api/v1/labs/{lab}/runs", signed_in, post_run, most_upload_bytes},
    Route{"POST", "/api/v1/labs/{lab}/submissions", signed_in, post_submission, most_upload_bytes},
    Route{"GET", "/api/v1/labs/{lab}/submissions", signed_in, list_submissions},
    Route{"GET", "/api/v1/jobs/{job}", signed_in, get_job},
    Route{"GET", "/api/v1/jobs/{job}/profile", signed_in, job_profile},
    Route{"POST", "/api/v1/jobs/{job}/cancel", signed_in, cancel_job},

    Route{"GET", "/", signed_in, home_page},
    Route{"POST", "/sign-out", signed_in, sign_out},
    Route{"GET", "/labs/{lab}/handout/", signed_in, handout_page},
    Route{"GET", "/labs/{lab}/handout/{file}", signed_in, handout_file},
    Route{"GET", "/labs/{lab}", signed_in, editor_page},
    Route{"GET", "/labs/{lab}/draft", signed_in, get_draft},
    Route{"PUT", "/labs/{lab}/draft", signed_in, put_draft, most_draft_bytes},
    Route{"GET", "/labs/{lab}/drafts/{version}", signed_in, get_earlier_draft},
    Route{"GET", "/labs/{lab}/templates/{backend}", signed_in, get_template},
    Route{"POST", "/labs/{lab}/unpack", signed_in, unpack_upload, most_upload_bytes},
    Route{"POST", "/labs/{lab}/checks", signed_in, post_check, most_upload_bytes},
    Route{"POST", "/labs/{lab}/runs", signed_in, post_run, most_upload_bytes},
    Route{"POST", "/labs/{lab}/submissions", signed_in, post_submission, most_upload_bytes},
    Route{"GET", "/labs/{lab}/submissions", signed_in, submissions_page},
    Route{"GET", "/labs/{lab}/feedback", signed_in, feedback_page},
    Route{"GET", "/labs/{lab}/marks", signed_in, marks_page},
    Route{"POST", "/labs/{lab}/regrade", signed_in, ask_for_regrade, most_form_bytes},
    Route{"GET", "/labs/{lab}/leaderboard", signed_in, leaderboard_page},
    Route{"GET", "/labs/{lab}/own-computer", signed_in, own_computer_page},
    Route{"POST", "/labs/{lab}/folder", signed_in, download_folder},
    Route{"POST", "/labs/{lab}/notebook", signed_in, download_notebook},

    Route{"GET", "/jobs/{job}", signed_in, job_page},
    Route{"GET", "/jobs/{job}/panel", signed_in, job_panel},
    Route{"GET", "/jobs/{job}/report", signed_in, job_report},
    Route{"GET", "/jobs/{job}/picture", signed_in, job_picture},
    Route{"GET", "/jobs/{job}/profile", signed_in, job_profile},
    Route{"GET", "/jobs/{job}/archive", signed_in, job_archive},
    Route{"POST", "/jobs/{job}/cancel", signed_in, cancel_job},

    Route{"GET", "/staff", staff, staff_page},
    Route{"GET", "/staff/labs/{lab}", staff, class_page},
    Route{"GET", "/staff/labs/{lab}/queue", staff, queue_page},
    Route{"POST", "/staff/labs/{lab}/next", staff, next_student},
    Route{"POST", "/staff/labs/{lab}/claim", staff, claim_student},
    Route{"POST", "/staff/labs/{lab}/names", staff, choose_names},
    Route{"GET", "/staff/labs/{lab}/student", staff, marking_page},
    Route{"POST", "/staff/labs/{lab}/student", staff, edit_student, most_form_bytes},
    Route{"GET", "/staff/labs/{lab}/document", staff, students_document},
    Route{"GET", "/staff/labs/{lab}/feedback", staff, staff_feedback_page},
    Route{"GET", "/staff/labs/{lab}/similar", staff, similar_page},
    Route{"GET", "/staff/labs/{lab}/rubric", staff, rubric_page},
    Route{"GET", "/staff/labs/{lab}/log", staff, log_page},
    Route{"GET", "/staff/labs/{lab}/gradebook.csv", staff, staff_gradebook},
    // Through these two, a marker can only change the rubric, or undo what may_make() allows.
    Route{"POST", "/staff/labs/{lab}/propose", staff, propose_change, most_form_bytes},
    Route{"POST", "/staff/labs/{lab}/confirm", staff, confirm_change},

    Route{"GET", "/staff/labs/{lab}/settings", lecturer, settings_page},
    Route{"POST", "/staff/labs/{lab}/upload", lecturer, propose_upload, most_download_bytes},
    Route{"POST", "/staff/labs/{lab}/grade-again", lecturer, grade_again},
    Route{"GET", "/staff/term", lecturer, term_page},
    Route{"POST", "/staff/term/propose", lecturer, propose_change, most_form_bytes},
    Route{"POST", "/staff/term/upload", lecturer, propose_upload, classroom::Sheet::most_bytes},
    Route{"POST", "/staff/term/confirm", lecturer, confirm_change},
    Route{"POST", "/staff/term/invitations", lecturer, invite_roster},
    Route{"GET", "/staff/term/gradebook.csv", lecturer, term_gradebook},
    Route{"POST", "/staff/term/export", lecturer, export_term, classroom::Sheet::most_bytes},
    Route{"GET", "/staff/term/export/{platform}", lecturer, exported_term},
};

}  // namespace

std::span<const Route> routes() { return all_routes; }

}  // namespace gpulab::server
