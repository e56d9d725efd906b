#include "classroom/canvas_times.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/unicode.hpp"

namespace gpulab::classroom {
namespace {

void read_canvas_attempt(const nlohmann::json& attempt, CanvasAttempts& attempts) {
  if (attempt.at("submitted_at").is_null()) return;
  const CanvasAttempt found{Calendar().read(attempt.at("submitted_at"), Calendar::Meaning::moment),
                            attempt.value("late", nlohmann::json()) == false};
  for (const nlohmann::json& attachment : attempt.value("attachments", nlohmann::json())) {
    // Canvas gives ids as text to a client that asks for that.
    const nlohmann::json& id = attachment.at("id");
    // A file that was handed in twice is downloaded for the later attempt.
    CanvasAttempt& known = attempts[id.is_string() ? id.get<std::string>() : id.dump()];
    if (known.submitted < found.submitted) known = found;
  }
}

}  // namespace

std::vector<fs::path> canvas_replies_in(const fs::path& sheets) {
  std::vector<fs::path> replies;
  if (!fs::is_directory(sheets)) return replies;
  for (const fs::path& file : fs::directory_iterator(sheets)) {
    const std::string name = lower_case(file.filename());
    if (name.ends_with(".json") && (name.starts_with("submissions") || name.starts_with("canvas")))
      replies.push_back(file);
  }
  std::ranges::sort(replies);
  return replies;
}

void read_canvas_reply(const std::string& name, std::string text, CanvasAttempts& attempts) try {
  // Some versions of Canvas put this before a reply to a browser.
  text = without_byte_order_mark(std::move(text));
  std::istringstream pages(text.starts_with("while(1);") ? text.substr(9) : text);
  do {
    nlohmann::json page;
    pages >> page;
    if (!page.is_array()) throw std::invalid_argument("it is not a list of submissions");
    for (const nlohmann::json& submission : page) {
      read_canvas_attempt(submission, attempts);
      for (const nlohmann::json& earlier : submission.value("submission_history", nlohmann::json()))
        read_canvas_attempt(earlier, attempts);
    }
  } while (!(pages >> std::ws).eof());
} catch (const std::exception& error) {
  throw UsageError(fmt::format(
      "{} is not a reply of Canvas's submissions API. Save it again, as docs/instructors.md "
      "describes. The cause: {:.200}",
      name, printable(error.what())));
}

std::optional<std::string> take_times_from_canvas(const fs::path& sheets,
                                                  std::vector<Entry>& entries) {
  const std::vector<fs::path> replies = canvas_replies_in(sheets);
  if (replies.empty()) return std::nullopt;
  CanvasAttempts attempts;
  for (const fs::path& reply : replies) read_canvas_reply(reply, read_file(reply), attempts);
  std::size_t lacking = 0;
  for (Entry& entry : entries) {
    // The prefix is NAME_USER_ATTACHMENT_.
    const std::vector<std::string> parts = split(entry.feedback_prefix, "_");
    if (entry.attachment.empty() || parts.empty()) continue;
    if (const auto found = attempts.find(parts.back()); found != attempts.end()) {
      entry.time = found->second.submitted;
      entry.flagged_on_time = found->second.is_on_time;
    } else {
      ++lacking;
    }
  }
  if (lacking == 0) return std::nullopt;
  return fmt::format(
      "Canvas's reply has no time for {} of the download. Save every page of the reply, and save "
      "it when you download the work.",
      counted(lacking, "submission"));
}

}  // namespace gpulab::classroom
