#include "classroom/calendar.hpp"

#include <date/tz.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <regex>

#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::classroom {
namespace {

using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;

[[noreturn]] void reject_time(const std::string& problem) {
  throw std::invalid_argument(problem + ". Write it like 2027-03-01 17:00");
}

// The number, from 1, of the name that starts with `word`. It is 0 if no name does.
int place_of_name(const std::string& word, std::string_view names) {
  const std::vector<std::string> all = split(names);
  const auto found = std::ranges::find_if(
      all, [&](const std::string& name) { return word.size() >= 3 && name.starts_with(word); });
  return found == all.end() ? 0 : static_cast<int>(found - all.begin()) + 1;
}

// `words` are the words of a date, without its numbers. Returns 0 if none of them is a month.
int month_named_by(const std::vector<std::string>& words) {
  int month = 0;
  for (const std::string& word : words) {
    if (const int place = place_of_name(word,
                                        "january february march april may june july august "
                                        "september october november december")) {
      month = place;
    } else if (word != "at" &&
               place_of_name(word, "monday tuesday wednesday thursday friday saturday sunday") ==
                   0) {
      const std::set<int> months = months_in_any_language(words);
      if (months.empty()) reject_time(fmt::format("\"{}\" is not part of a date", word));
      if (months.size() > 1)
        reject_time("its month's name means another month in another language");
      return *months.begin();
    }
  }
  return month;
}

struct DateParts {
  std::vector<int> numbers;
  int named_month = 0;
};

DateParts parts_of_date(const std::string& text) {
  static const std::regex digits(R"((\d{1,4})(st|nd|rd|th|t)?)");
  DateParts parts;
  std::vector<std::string> words;
  for (const std::string& word : split(text, " \t,./-")) {
    if (std::smatch match; std::regex_match(word, match, digits)) {
      parts.numbers.push_back(std::stoi(match[1]));
    } else {
      words.push_back(word);
    }
  }
  parts.named_month = month_named_by(words);
  if (parts.numbers.size() != (parts.named_month != 0 ? 2U : 3U)) {
    reject_time("it needs a day, a month and a year");
  }
  return parts;
}

date::year_month_day read_date(const std::string& text, Calendar::Order order) {
  using enum Calendar::Order;
  auto [numbers, named_month] = parts_of_date(text);
  if (named_month != 0) {
    numbers.insert(numbers.begin() + 1, named_month);
    order = day_first;
  }
  if (numbers[0] > 31) {
    std::swap(numbers[0], numbers[2]);
    order = day_first;
  }
  if (order == unknown && (contains(text, ".") || numbers[0] > 12 || numbers[0] == numbers[1])) {
    order = day_first;
  }
  if (order == unknown && numbers[1] <= 12) {
    reject_time("the day and the month could be either way round: set `date order` in policy.csv");
  }
  if (order != day_first) std::swap(numbers[0], numbers[1]);
  const date::year_month_day day{date::year(numbers[2] < 100 ? numbers[2] + 2000 : numbers[2]),
                                 date::month(static_cast<unsigned>(std::min(numbers[1], 99))),
                                 date::day(static_cast<unsigned>(std::min(numbers[0], 99)))};
  if (!day.ok()) reject_time("there is no such day");
  // A digit that is lost from a deadline's year would make everybody late.
  if (day.year() < date::year(2000) || day.year() > date::year(2099)) {
    reject_time("the year is not from 2000 to 2099");
  }
  return day;
}

struct TimeOfDay {
  seconds since_midnight;
  std::optional<minutes> offset;
};

// Removes the time of day from `text`, and returns it.
TimeOfDay take_time_of_day(std::string& text, Calendar::Meaning meaning) {
  static const std::regex pattern(R"((\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? *(?:([ap])\.?m\.?)? *)"
                                  R"((z\b|utc|gmt)? *(?:([+-])(\d\d?)(?::?(\d\d))?)?)");
  const bool is_limit = meaning == Calendar::Meaning::limit;
  std::smatch match;
  if (!std::regex_search(text, match, pattern)) {
    if (!is_limit) reject_time("it has no time of day");
    return {hours(24) - seconds(1)};
  }
  const auto number = [&](std::size_t part, int otherwise) {
    return match[part].matched ? std::stoi(match[part]) : otherwise;
  };
  int hour = number(1, 0);
  if (hour > (match[4].matched ? 12 : 23) || number(2, 0) > 59 || number(3, 0) > 59 ||
      number(7, 0) > 14 || number(8, 0) > 59) {
    reject_time("there is no such time of day");
  }
  if (match[4].matched) hour = (hour % 12) + (match[4] == "p" ? 12 : 0);
  // A spreadsheet adds ":00" to a time that had no seconds, so that must change nothing.
  const int second = is_limit && number(3, 0) == 0 ? 59 : number(3, 0);
  TimeOfDay time{hours(hour) + minutes(number(2, 0)) + seconds(second)};
  if (match[5].matched || match[6].matched) {
    time.offset = (hours(number(7, 0)) + minutes(number(8, 0))) * (match[6] == "-" ? -1 : 1);
  }
  text = match.prefix().str() + " " + match.suffix().str();
  return time;
}

}  // namespace

void Calendar::set_zone(const std::string& name) {
  for (const date::time_zone& zone : date::get_tzdb().zones) {
    if (lower_case(zone.name()) != lower_case(replace_all(name, " ", "_"))) continue;
    // The database has "EST" and a few like it, but they know no summer time.
    if (contains(name, "/") || lower_case(name) == "utc") zone_ = &zone;
  }
  if (zone_ == nullptr) {
    throw std::invalid_argument("it is no time zone's name. Write it like Europe/Paris, or UTC");
  }
}

Time Calendar::read(std::string text, Meaning meaning) const {
  if (text.size() > 100) reject_time("it is too long");
  text = replace_all(lower_case(std::move(text)), "\u202F", " ");
  const auto [since_midnight, offset] = take_time_of_day(text, meaning);
  const date::local_seconds local = date::local_days(read_date(text, order_)) + since_midnight;
  if (offset) return Time(local.time_since_epoch() - *offset);
  if (zone_ == nullptr) {
    if (meaning == Meaning::moment) return Time(local.time_since_epoch());
    throw std::invalid_argument("it is in no known time zone. Set `time zone` in policy.csv");
  }
  // In the hour that the clocks repeat, the student has the benefit of the doubt.
  return zone_->to_sys(local,
                       meaning == Meaning::limit ? date::choose::latest : date::choose::earliest);
}

std::string Calendar::rules() const {
  return (zone_ != nullptr ? zone_->name() : "") + " " + std::to_string(static_cast<int>(order_));
}

std::string Calendar::write(Time time) const {
  if (zone_ == nullptr) return date::format("%F %T +00:00", time);
  return date::format("%F %T %Ez", date::make_zoned(zone_, time));
}

std::string Calendar::write_for_people(Time time) const {
  constexpr const char* form = "%a %d %b %Y, %T %Z";
  return zone_ == nullptr ? date::format(form, time)
                          : date::format(form, date::make_zoned(zone_, time));
}

Time Calendar::days_after(Time time, double days) const {
  const minutes length(std::lround(24 * 60 * days));
  if (zone_ == nullptr || length == minutes(0)) return time + length;
  return zone_->to_sys(zone_->to_local(time) + length, date::choose::latest);
}

}  // namespace gpulab::classroom
