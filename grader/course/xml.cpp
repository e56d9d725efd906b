#include "course/xml.hpp"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::course {

struct Element::File {
  fs::path path;
  tinyxml2::XMLDocument document;
};

namespace {

constexpr std::uintmax_t largest_file_bytes = 1U << 20U;

[[noreturn]] void reject_at(const fs::path& file, int line, const std::string& problem,
                            const std::string& fix) {
  throw UsageError(
      printable(fmt::format("{}:{}: {}.\n  To fix it: {}.", file.string(), line, problem, fix)));
}

bool is_among(std::string_view word, Names names) {
  const std::vector<std::string> all = split(names);
  return std::ranges::find(all, word) != all.end();
}

std::string use_one_of(Names names) {
  return names.empty() ? "remove it"
                       : fmt::format("use one of these: {}", fmt::join(split(names), ", "));
}

std::string syntax_fix(tinyxml2::XMLError error) {
  switch (error) {
    case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT:
      return "end the element that starts here with /> or with an end tag of the same name";
    case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
      return R"(write each attribute once, as name="value" with straight quotes)";
    case tinyxml2::XML_ERROR_PARSING_COMMENT:
      return "end the comment with -->";
    case tinyxml2::XML_ERROR_EMPTY_DOCUMENT:
      return "copy the file of one of gpulab's own labs and edit that";
    default:
      return "check that every tag from here on is closed, and write < in text as &lt;";
  }
}

}  // namespace

Element Element::load(const fs::path& path, const std::string& name) {
  if (fs::file_size(path) > largest_file_bytes) {
    reject_at(path, 1, "the file is larger than 1 MiB", "shorten it");
  }
  const std::string content = read_file(path);
  if (contains(content, std::string_view("\0", 1))) {
    reject_at(path, 1, "the file is UTF-16 or is not text", "save it as UTF-8");
  }

  const auto file = std::make_shared<File>();
  file->path = path;
  if (const auto error = file->document.Parse(content.c_str()); error != tinyxml2::XML_SUCCESS) {
    reject_at(path, std::max(file->document.ErrorLineNum(), 1), "this is not well-formed XML",
              syntax_fix(error));
  }
  const tinyxml2::XMLElement* root = file->document.RootElement();
  if (root == nullptr || root->Name() != name || root->NextSiblingElement() != nullptr) {
    reject_at(path, root != nullptr ? root->GetLineNum() : 1,
              fmt::format("the file is not one <{}> element", name),
              fmt::format("put everything between <{0}> and </{0}>", name));
  }
  return {file, root};
}

const Element& Element::allow(Names attributes, Names children) const {
  for (const auto* attribute = element_->FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    if (is_among(attribute->Name(), attributes)) continue;
    reject(fmt::format("<{}> has no attribute called {}", element_->Name(), attribute->Name()),
           use_one_of(attributes), attribute->Name());
  }
  const bool holds_text = children == "#text";
  for (const auto* node = element_->FirstChild(); node != nullptr; node = node->NextSibling()) {
    if (node->ToElement() != nullptr && !is_among(node->Value(), children)) {
      reject_at(file_->path, node->GetLineNum(),
                fmt::format("<{}> does not belong in <{}>", node->Value(), element_->Name()),
                use_one_of(holds_text ? "" : children));
    }
    if (node->ToText() != nullptr && !holds_text) {
      reject_at(file_->path, node->GetLineNum(),
                fmt::format("<{}> holds stray text: {}", element_->Name(),
                            excerpt(trim(node->Value()), 1)),
                "remove it, or put it between <!-- and -->");
    }
  }
  return *this;
}

std::string Element::name() const { return element_->Name(); }

std::vector<Element> Element::all(const char* name) const {
  std::vector<Element> found;
  for (const auto* child = element_->FirstChildElement(name); child != nullptr;
       child = child->NextSiblingElement(name)) {
    found.push_back({file_, child});
  }
  return found;
}

std::optional<Element> Element::at_most_one(const char* name) const {
  const std::vector<Element> found = all(name);
  if (found.size() > 1) {
    found[1].reject(fmt::format("this is a second <{}>", name), "merge it into the first");
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

Element Element::one(const char* name) const {
  if (const auto found = at_most_one(name)) return *found;
  reject(fmt::format("<{}> has no <{}>", element_->Name(), name), "add one");
}

bool Element::has(const char* name) const { return element_->Attribute(name) != nullptr; }

std::string Element::text(const char* name, std::optional<std::string> otherwise) const {
  if (has(name)) return std::string(trim(element_->Attribute(name)));
  if (otherwise) return *std::move(otherwise);
  reject(fmt::format("<{}> has no {}", element_->Name(), name), fmt::format("add {}=\"…\"", name));
}

std::string Element::identifier(const char* name) const {
  std::string word = text(name);
  if (word.empty() ||
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
    reject(fmt::format("{} cannot be \"{}\"", name, word),
           "use only small letters, digits, _ and -", name);
  }
  return word;
}

double Element::number(const char* name, Range range, std::optional<double> otherwise) const {
  if (otherwise && !has(name)) return *otherwise;
  const std::string digits = text(name);
  const char* end = digits.data() + digits.size();
  double value = 0;
  const auto read = std::from_chars(digits.data(), end, value);
  if (read.ec == std::errc{} && read.ptr == end && value >= range.least && value <= range.most) {
    return value;
  }
  reject(fmt::format("{} cannot be \"{}\"", name, digits),
         fmt::format("write a number from {} to {}, with a point for decimals and no unit",
                     range.least, range.most),
         name);
}

bool Element::flag(const char* name) const { return choice(name, "false true", "false") == 1; }

std::size_t Element::choice(const char* name, Names choices,
                            std::optional<std::string> otherwise) const {
  return choice_of(text(name, std::move(otherwise)), name, choices);
}

std::size_t Element::choice_of(const std::string& word, const char* name, Names choices) const {
  const std::vector<std::string> all = split(choices);
  const auto found = std::ranges::find(all, lower_case(word));
  if (found == all.end()) {
    reject(fmt::format("{} cannot be \"{}\"", name, word), use_one_of(choices), name);
  }
  return static_cast<std::size_t>(found - all.begin());
}

fs::path Element::existing(const fs::path& folder, const std::string& relative) const {
  fs::path path = folder / relative;
  if (relative.empty() || !fs::exists(path)) {
    reject(fmt::format("{} does not exist", path.string()), "create it, or correct the name here");
  }
  return path;
}

std::string Element::content() const {
  const char* text = element_->GetText();
  return fmt::format("{}", fmt::join(split(text != nullptr ? text : ""), " "));
}

std::string Element::canonical_text(Names left_out) const {
  const auto counts = [names = split(left_out)](const char* name) {
    return std::ranges::count(names, name) == 0;
  };
  std::set<std::string> attributes;
  for (const auto* one = element_->FirstAttribute(); one != nullptr; one = one->Next()) {
    if (counts(one->Name())) attributes.insert(fmt::format("{}={}", one->Name(), one->Value()));
  }
  std::string text =
      fmt::format("<{} {}>{}", element_->Name(), fmt::join(attributes, " "), content());
  for (const Element& child : all(nullptr)) {
    if (counts(child.element_->Name())) text += child.canonical_text(left_out);
  }
  return text + "</>";
}

std::string Element::origin() const {
  return fmt::format("{}:{}", file_->path.string(), element_->GetLineNum());
}

void Element::reject(const std::string& problem, const std::string& fix,
                     const char* attribute) const {
  const auto* found = attribute != nullptr ? element_->FindAttribute(attribute) : nullptr;
  reject_at(file_->path, found != nullptr ? found->GetLineNum() : element_->GetLineNum(), problem,
            fix);
}

}  // namespace gpulab::course
