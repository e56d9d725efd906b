// The model as JSON, and back. docs/formats.md lists the fields.
//
// Reading what was written gives an equal value, with one exception: a result has only the names
// of its source files. Results of format 1 are read too.
//
// A Message that is not yet in words is written as {"say": KEY, "facts": {...}}.
// report::json_of() replaces each of those with its sentence.
#pragma once

#include <nlohmann/json.hpp>

#include "model/result.hpp"

namespace gpulab::model {

using Json = nlohmann::ordered_json;

// json.cpp says for which types these two exist.
template <typename Value>
Json encode(Value value);

// Throws a std::exception if a field is missing or has the wrong type.
template <typename Value>
Value decode(Json json);

// Indented text, in which bytes that are not UTF-8 are replaced.
std::string dump(const Json& json);

}  // namespace gpulab::model
