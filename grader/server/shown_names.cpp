#include "server/shown_names.hpp"

#include <fmt/format.h>

#include "support/display.hpp"

namespace gpulab::server {
namespace {

std::vector<std::string> parts_of_word(const std::string& text) {
  return split(lower_case(text), " \t\n!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~");
}

}  // namespace

ShownNames::ShownNames(const Visit& visit, std::string lab)
    : accounts_(&visit.site.accounts), lab_(std::move(lab)), hides_(visit.account.hides_names) {}

std::string ShownNames::handle_of(const std::string& student) const {
  return fmt::format("s{:016x}", accounts_->secret_number(fmt::format(
                                     "student {} {}", lab_, classroom::as_alias(student))));
}

std::string ShownNames::label_of(const std::string& student) const {
  const bool is_person = !student.empty() && student != classroom::whole_class;
  return hides_ && is_person ? "Student " + handle_of(student).substr(1, 6) : printable(student);
}

Json ShownNames::values_of(const std::string& student, const std::string& name) const {
  return {{"handle", handle_of(student)},
          {"student", label_of(student)},
          {"name", hides_ ? "" : printable(name)}};
}

std::string ShownNames::order_of(const std::string& student) const {
  return hides_ ? handle_of(student) : student;
}

std::string ShownNames::masked(const std::string& text, const classroom::Row& row) const {
  if (!hides_) return text;
  std::vector<std::string> own = parts_of_word(fmt::format(
      "{} {} {} {}", row.student, row.name, row.team, row.email.substr(0, row.email.find('@'))));
  own.insert(own.end(), row.aliases.begin(), row.aliases.end());
  std::erase_if(own, [](const std::string& part) { return part.size() < 2; });
  std::string shown;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(white_space, start), text.size());
    const std::string word = text.substr(start, end - start);
    const std::vector<std::string> parts = parts_of_word(word);
    shown += std::ranges::find_first_of(parts, own) != parts.end() ? "[name]" : word;
    shown += text.substr(end, 1);
    start = end + 1;
  }
  return shown;
}

std::string ShownNames::masked_code(const std::string& line, const classroom::Row& row) const {
  const std::size_t comment =
      trim(line).starts_with("* ") ? line.find('*') : std::min(line.find("//"), line.find("/*"));
  if (comment == std::string::npos) return line;
  return line.substr(0, comment + 2) + masked(line.substr(comment + 2), row);
}

}  // namespace gpulab::server
