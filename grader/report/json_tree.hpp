// A result as a JSON tree and back, for those who keep results and add fields of their own.
#pragma once

#include <nlohmann/json.hpp>

#include "grading/grade.hpp"

namespace gpulab::report {

using Json = nlohmann::ordered_json;

Json json_of(const grading::Result& result);
Json json_of(const grading::Marks& marks);  // The fields of a result that depend on the rubric.
std::string dump(const Json& json);

// All that marking and the page need. It has no marks, no source and no counts but their advice.
// Throws if the tree is not a result.
grading::Result result_from(const Json& json);

}  // namespace gpulab::report
