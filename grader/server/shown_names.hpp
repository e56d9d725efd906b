// How the staff's pages name a student, to a reader who may have chosen not to see names.
#pragma once

#include "server/site.hpp"

namespace gpulab::server {

class ShownNames {
 public:
  ShownNames(const Visit& visit, std::string lab);

  // What stands for the student in an address. It differs from lab to lab, and tells nothing.
  [[nodiscard]] std::string handle_of(const std::string& student) const;
  [[nodiscard]] std::string label_of(const std::string& student) const;  // "ana", "Student 9f3c01"
  // Their `handle`, `student` and `name`, for a template.
  [[nodiscard]] Json values_of(const std::string& student, const std::string& name = {}) const;
  // Lists are sorted by this, since the order of the ids would give them away.
  [[nodiscard]] std::string order_of(const std::string& student) const;
  // Without the words that have the student's name or one of their ids in them.
  [[nodiscard]] std::string masked(const std::string& text, const classroom::Row& row) const;
  // Only a line's comment is masked, since a variable may be called max.
  [[nodiscard]] std::string masked_code(const std::string& line, const classroom::Row& row) const;

 private:
  const Accounts* accounts_;
  std::string lab_;
  bool hides_;
};

}  // namespace gpulab::server
