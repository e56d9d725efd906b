// Times as people and platforms write them, in a course's time zone.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming)
}  // namespace date

namespace gpulab::classroom {

using Time = std::chrono::sys_seconds;

// In the clock's own nanoseconds, a comparison with a far deadline would overflow.
inline Time time_now() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

// Its functions throw std::invalid_argument, with the cause and the fix.
class Calendar {
 public:
  enum class Order : std::uint8_t { unknown, day_first, month_first };
  // A limit includes the whole of the minute, or the day, that it names. A moment must name a time
  // of day.
  enum class Meaning : bool { moment, limit };

  void set_zone(const std::string& name);
  void set_order(Order order) { order_ = order; }
  [[nodiscard]] std::string rules() const;  // The zone and the order, as a text to compare.
  [[nodiscard]] bool has_zone() const { return zone_ != nullptr; }

  // With no zone set, a text with no offset of its own is read as UTC, unless it is a limit.
  [[nodiscard]] Time read(std::string text, Meaning meaning) const;
  [[nodiscard]] std::string write(Time time) const;             // "2027-03-01 10:00:00 +01:00"
  [[nodiscard]] std::string write_for_people(Time time) const;  // "Mon 01 Mar 2027, 10:00:00 CET"
  // By the zone's clocks, so a day in which they change has 23 or 25 hours.
  [[nodiscard]] Time days_after(Time time, double days) const;

 private:
  const date::time_zone* zone_ = nullptr;
  Order order_ = Order::unknown;
};

}  // namespace gpulab::classroom
