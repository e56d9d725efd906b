#include "classroom/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>

#include "classroom/term.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

using Setting = PolicySetting;

constexpr std::array settings{
    Setting{"deadline", "like 2027-03-01 17:00", Setting::For::lab},
    Setting{"time zone", "like Europe/Paris"},
    Setting{"grace minutes", "work that is no later than this is on time"},
    Setting{"late percent per day", "of the maximum and for each day that has begun"},
    Setting{"most days late", "later work earns nothing"},
    Setting{"attempt", "last or best"},
    Setting{"most attempts", "later attempts do not count"},
    Setting{"opens", "when the server shows the lab to students"},
    Setting{"marks released", "yes or no or a time: when the server shows students their marks"},
    Setting{"weight", "in the term's total; by default 1", Setting::For::lab},
    Setting{"slip days", "for each student over a term; only in the term's own policy",
            Setting::For::term},
    Setting{"gradebook column", "the lab's heading on your platform if it is not the lab's title",
            Setting::For::lab},
    Setting{"date order", "day first or month first: for dates like 3/1/2027"},
};

struct Given {
  const Sheet* sheet;
  Sheet::Row row;
  std::size_t value;  // The column.
};

// The settings that have a value, by name.
std::map<std::string, Given> settings_in(const Sheet& sheet) {
  const std::size_t name_column = sheet.required("setting");
  const std::size_t value = sheet.required("value");
  std::map<std::string, Given> given;
  for (const Sheet::Row& row : sheet.rows()) {
    const std::string name = as_setting_name(Sheet::cell(row, name_column));
    if (std::ranges::count(settings, name, &Setting::name) == 0) {
      std::vector<std::string> names(settings.size());
      std::ranges::transform(settings, names.begin(), &Setting::name);
      sheet.reject(row, fmt::format("there is no setting \"{}\". There are: {}", name,
                                    fmt::join(names, ", ")));
    }
    if (!Sheet::cell(row, value).empty() &&
        !given.emplace(name, Given{&sheet, row, value}).second) {
      sheet.reject(row, name + " is set twice");
    }
  }
  return given;
}

bool is_second_choice(const Sheet& sheet, const Sheet::Row& row, std::size_t value,
                      const std::string& first, const std::string& second) {
  const std::string given = as_label(Sheet::cell(row, value));
  if (given != first && given != second) {
    sheet.reject(row, fmt::format(R"("{}" must be "{}" or "{}")", given, first, second));
  }
  return given == second;
}

double percentage_in(const Sheet& sheet, const Sheet::Row& row, std::size_t value) {
  const std::string text = Sheet::cell(row, value);
  const double percent =
      text.ends_with('%') ? to_number(text).value_or(-1) : sheet.number(row, value, 100);
  if (percent < 0 || percent > 100) sheet.reject(row, text + " is not from 0 to 100%");
  if (!text.ends_with('%') && percent > 0 && percent < 1) {
    sheet.reject(
        row, fmt::format("{0} could mean {0}% or {1:g}%: write the % sign", text, 100 * percent));
  }
  return percent;
}

int slip_days_in(const Sheet& sheet, const Sheet::Row& row, std::size_t value) {
  const fs::path folder = fs::absolute(sheet.path()).parent_path();
  if (term_of_sheets(folder) || !fs::is_directory(folder / "../labs")) {
    sheet.reject(row,
                 "slip days are for a whole term. Set them in TERM/staff/policy.csv, and keep "
                 "each lab's class folder in TERM/labs");
  }
  const double days = sheet.number(row, value, 366);
  if (days != std::floor(days)) sheet.reject(row, "slip days must be a whole number");
  return static_cast<int>(days);
}

void apply_setting(Policy& policy, const std::string& name, const Sheet& sheet,
                   const Sheet::Row& row, std::size_t value) {
  if (name == "grace minutes") {
    policy.grace = std::chrono::minutes(static_cast<int>(sheet.number(row, value, 1e5)));
  } else if (name == "late percent per day") {
    policy.percent_per_day = percentage_in(sheet, row, value);
  } else if (name == "most days late") {
    policy.most_days = sheet.number(row, value, 1000);
  } else if (name == "most attempts") {
    const double most = sheet.number(row, value, 1e6);
    if (most < 1 || most != std::floor(most))
      sheet.reject(row, "most attempts must be a whole number from 1 up");
    policy.most_attempts = static_cast<std::size_t>(most);
  } else if (name == "weight") {
    const bool is_percentage = Sheet::cell(row, value).ends_with('%');
    policy.weight =
        is_percentage ? percentage_in(sheet, row, value) : sheet.number(row, value, 1e6);
  } else if (name == "slip days") {
    policy.slip_days = slip_days_in(sheet, row, value);
  } else if (name == "gradebook column") {
    policy.gradebook_column = Sheet::cell(row, value);
  } else if (name == "attempt") {
    policy.best_attempt = is_second_choice(sheet, row, value, "last", "best");
  } else if (name == "date order") {
    policy.calendar.set_order(is_second_choice(sheet, row, value, "day first", "month first")
                                  ? Calendar::Order::month_first
                                  : Calendar::Order::day_first);
  } else if (name == "time zone") {
    try {
      policy.calendar.set_zone(Sheet::cell(row, value));
    } catch (const std::invalid_argument& error) {
      sheet.reject(row, fmt::format("\"{}\": {}", Sheet::cell(row, value), error.what()));
    }
  }
}

// The time zone is needed even if the time has an offset, because the platforms' times have none.
Time limit_in(const Policy& policy, const Given& given, const std::string& what) {
  if (!policy.calendar.has_zone()) given.sheet->reject(given.row, what + " needs a `time zone`");
  return policy.time_in(*given.sheet, given.row, given.value, Calendar::Meaning::limit);
}

// The start of the minute, or the day, that the cell names.
Time start_in(const Policy& policy, const Given& given) {
  const Time end = limit_in(policy, given, "a time");
  try {
    return policy.calendar.read(Sheet::cell(given.row, given.value), Calendar::Meaning::moment);
  } catch (const std::invalid_argument&) {
    return policy.calendar.days_after(end + std::chrono::seconds(1), -1);
  }
}

Time release_in(const Policy& policy, const Given& given) {
  const std::string word = as_label(Sheet::cell(given.row, given.value));
  if (word == "yes" || word == "true") return Time::min();
  return word == "no" || word == "false" ? Time::max() : start_in(policy, given);
}

}  // namespace

int Policy::days_late(Time submitted, Time due) const {
  if (submitted <= due + grace) return 0;
  // A change of the clocks moves the count of 24-hour days by at most one.
  int days = static_cast<int>(std::chrono::ceil<std::chrono::days>(submitted - due).count()) - 1;
  while (submitted > calendar.days_after(due, days)) ++days;
  return days;
}

std::optional<Time> Policy::end_of_late_window(Time due) const {
  if (!most_days) return std::nullopt;
  return calendar.days_after(due, std::floor(*most_days));
}

double Policy::penalty(int days, double score, double max_score) const {
  if (is_too_late(days)) return score;
  return std::min(score, max_score * percent_per_day.value_or(0) * days / 100);
}

Time Policy::time_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column,
                     Calendar::Meaning meaning) const {
  const std::string text = Sheet::cell(row, column);
  try {
    return calendar.read(text, meaning);
  } catch (const std::invalid_argument& error) {
    sheet.reject(row, fmt::format("\"{}\" cannot be read: {}", text, error.what()));
  }
}

std::span<const PolicySetting> policy_settings() { return settings; }

std::string as_setting_name(std::string_view text) {
  return replace_all(as_label(text), "timez", "time z");
}

Policy read_policy(const fs::path& file, const SheetFiles& files) {
  std::deque<Sheet> sheets;
  std::map<std::string, Given> given;
  for (const fs::path& part : with_terms_sheet(file, files)) {
    for (auto& [name, setting] : settings_in(sheets.emplace_back(files.open(part, "setting"))))
      given.insert_or_assign(name, std::move(setting));
  }
  Policy policy;
  for (const auto& [name, setting] : given)
    apply_setting(policy, name, *setting.sheet, setting.row, setting.value);
  // Times are read last, since they depend on the time zone and the order of dates.
  for (const auto& [name, setting] : given) {
    if (name == "deadline") policy.deadline = limit_in(policy, setting, "a deadline");
    if (name == "opens") policy.opens = start_in(policy, setting);
    if (name == "marks released") policy.marks_released = release_in(policy, setting);
  }
  return policy;
}

std::string blank_policy() {
  std::string text = "setting,value,note\n";
  for (const Setting& setting : settings) text += csv_line({setting.name, "", setting.note});
  return text;
}

}  // namespace gpulab::classroom
