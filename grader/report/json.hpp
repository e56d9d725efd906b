// Results as JSON, in the format that docs/formats.md fixes.
#pragma once

#include "model/json.hpp"
#include "report/words.hpp"

namespace gpulab::report {

// Replaces each message in the tree with its words.
Json in_words(Json tree);

// The whole result, with what only staff may see.
Json json_of(const Result& result);

// These are for `--json`.
std::string to_json(const Result& result);
std::string to_json(const StandaloneCheck& check);

}  // namespace gpulab::report
