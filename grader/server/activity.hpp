// What the class is doing, for the staff's pages: the devices that its jobs ran on, who has
// started, and the findings that it meets.
#pragma once

#include "server/database.hpp"
#include "server/labs.hpp"

namespace gpulab::server {

void record_activity(Database& database, const std::string& account, const model::Result& result);

// Those on the roster who have no draft, check or attempt, by id.
std::vector<std::string> students_not_started(Database& database, const Lab& lab);

// The codes that most students have met, in their checks or in the attempt that counts. Each is
// {"code", "students"}.
Json commonest_findings(Database& database, const Lab& lab);

}  // namespace gpulab::server
