#include "report/json.hpp"

namespace gpulab::report {

Json in_words(Json tree) {
  // A group of cases may be called "say" or "facts", but then its value is not an object.
  if (tree.is_object() && tree.contains("say") && tree.value("facts", Json()).is_object())
    return words(decode<Message>(tree));
  if (tree.is_structured()) {
    for (Json& child : tree) child = in_words(std::move(child));
  }
  return tree;
}

Json json_of(const Result& result) { return in_words(encode(result)); }

std::string to_json(const Result& result) {
  Json json = json_of(result);
  for (const char* name : {"timed_seed", "picture", "saved_case"}) json.erase(name);
  if (json.contains("run")) json["run"].erase("files");
  return dump(json);
}

std::string to_json(const StandaloneCheck& check) { return dump(in_words(encode(check))); }

}  // namespace gpulab::report
