// A class's deadline, and what lateness costs: policy.csv. See docs/instructors.md.
#pragma once

#include "classroom/calendar.hpp"
#include "classroom/sheet.hpp"

namespace gpulab::classroom {

struct Policy {
  Calendar calendar;
  std::optional<Time> deadline;
  std::chrono::minutes grace{0};
  std::optional<double> percent_per_day;  // Of the maximum, for each day that has begun.
  std::optional<double> most_days;        // Anything later earns nothing.
  bool best_attempt = false;              // Else the last counts.

  std::optional<std::size_t> most_attempts;  // Later attempts do not count.
  Time opens = Time::min();  // Students see nothing of the lab on the server before this.
  Time marks_released = Time::max();

  double weight = 1;                            // In the term's total.
  int slip_days = 0;                            // For each student, over the whole term.
  std::optional<std::string> gradebook_column;  // The lab's heading in a platform's sheet.

  [[nodiscard]] int days_late(Time submitted, Time due) const;
  [[nodiscard]] bool is_too_late(int days) const { return most_days && days > *most_days; }
  // Work that arrives after this time earns nothing. There is no such time unless `most days late`
  // is set.
  [[nodiscard]] std::optional<Time> end_of_late_window(Time due) const;
  [[nodiscard]] double penalty(int days, double score, double max_score) const;

  // Rejects the row if the cell is not a time.
  [[nodiscard]] Time time_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column,
                             Calendar::Meaning meaning) const;
};

// With no such file, nothing is late. In a term's folder, the file amends the term's policy.
Policy read_policy(const fs::path& file, const SheetFiles& files = {});

struct PolicySetting {
  enum class For : std::uint8_t { both, lab, term };
  const char* name = "";
  const char* note = "";
  For place = For::both;  // Where it is usually set. Only `slip days` can be nowhere else.
};
std::span<const PolicySetting> policy_settings();
// The form in which a setting's name is compared.
std::string as_setting_name(std::string_view text);

std::string blank_policy();

}  // namespace gpulab::classroom
