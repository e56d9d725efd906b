// Each student's best firm time for a lab, on each back end and device.
//
// Times are ranked as multiples of the hand-out reference's time in the same run, as they are
// marked. They come from the public grading of submissions, so they tell nothing of secret cases.
#pragma once

#include "model/result.hpp"
#include "server/accounts.hpp"

namespace gpulab::server {

// It does nothing unless every case passed, and the time counts for marks.
void record_time(Database& database, const std::string& student, const model::Result& result);

// For the page: a `platform` and its `rows` for each table. Other students have aliases.
Json leaderboards(Database& database, const Accounts& accounts, const std::string& lab,
                  const Account& viewer);

}  // namespace gpulab::server
