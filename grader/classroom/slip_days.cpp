#include "classroom/slip_days.hpp"

#include <nlohmann/json.hpp>

#include "classroom/term.hpp"

namespace gpulab::classroom {

std::vector<fs::path> labs_in_order(const fs::path& term, const SheetFiles& files) {
  std::set<std::pair<Time, fs::path>> by_deadline;
  for (const fs::path& lab : fs::directory_iterator(term / "labs")) {
    if (!fs::is_directory(lab)) continue;
    by_deadline.emplace(read_policy(lab / "staff/policy.csv", files).deadline.value_or(Time::max()),
                        lab);
  }
  std::vector<fs::path> labs;
  labs.reserve(by_deadline.size());
  for (const auto& [deadline, lab] : by_deadline) labs.push_back(lab);
  return labs;
}

fs::path slip_days_file_of(const fs::path& class_folder) { return class_folder / ".slip-days"; }

SlipDays slip_days_spent_in(const fs::path& class_folder) {
  const fs::path file = slip_days_file_of(class_folder);
  return fs::exists(file) ? nlohmann::json::parse(read_file(file)).get<SlipDays>() : SlipDays{};
}

void record_slip_days(const fs::path& class_folder, const SlipDays& spent) {
  if (spent.empty()) {
    fs::remove(slip_days_file_of(class_folder));
  } else {
    replace_private_file(slip_days_file_of(class_folder), nlohmann::json(spent).dump(1));
  }
}

SlipDays slip_days_spent_before(const fs::path& sheets, const SheetFiles& files) {
  const std::optional<fs::path> term = term_of_sheets(sheets);
  if (!term || read_policy(sheets / "policy.csv", files).slip_days == 0) return {};
  const fs::path own = (fs::absolute(sheets) / "..").lexically_normal().parent_path().filename();
  SlipDays spent;
  for (const fs::path& lab : labs_in_order(*term, files)) {
    if (lab.filename() == own) break;
    for (const auto& [student, days] : slip_days_spent_in(lab)) spent[student] += days;
  }
  return spent;
}

}  // namespace gpulab::classroom
