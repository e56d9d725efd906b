#include "course/release.hpp"

#include <tinyxml2.h>

#include "support/text.hpp"

namespace gpulab::course {
namespace {

using tinyxml2::XMLElement;
using tinyxml2::XMLNode;

std::string value_of(const XMLElement& element, const char* attribute) {
  const char* value = element.Attribute(attribute);
  return lower_case(std::string(trim(value != nullptr ? value : "")));
}

void put_records(XMLElement& backend, const std::vector<RecordedTime>& times) {
  backend.DeleteChildren();
  backend.SetAttribute("released", true);
  for (const RecordedTime& time : times) {
    XMLElement& record = *backend.InsertNewChildElement("recorded");
    record.SetAttribute("rung", name_of(time.role).c_str());
    record.SetAttribute("device", name_of(time.device).c_str());
    record.SetAttribute("device-name", time.device_name.c_str());
    record.SetAttribute("peak-flops", time.peak_flops);
    record.SetAttribute("seconds", time.seconds);
    record.SetAttribute("kernel-seconds", time.kernel_seconds);
    record.SetAttribute("copy-seconds", time.copy_seconds);
  }
}

class Releaser {
 public:
  Releaser(const Assignment& assignment, const Records& records)
      : assignment_(&assignment), records_(&records) {}

  void edit_children(XMLNode& parent) {
    for (XMLNode* next = parent.FirstChild(); next != nullptr;) {
      XMLNode* node = std::exchange(next, next->NextSibling());
      XMLElement* element = node->ToElement();
      if (element != nullptr ? !edit(*element) : node->ToDeclaration() == nullptr) {
        parent.DeleteChild(node);
      }
    }
  }

 private:
  // Returns false if the element must be removed.
  bool edit(XMLElement& element) {
    const std::string_view name = element.Name();
    // Ask the parsed manifest whether the case is secret, because XML has several ways to say so.
    // Its cases are in the same order.
    if (name == "case") {
      const bool is_secret = assignment_->cases.at(cases_seen_).secret;
      cases_seen_ += std::max<std::size_t>(split(value_of(element, "data")).size(), 1);
      if (is_secret) return false;
    }
    if (name == "backend") {
      const auto times = records_->find(value_of(element, "name"));
      if (times != records_->end()) put_records(element, times->second);
      return times != records_->end();
    }
    edit_children(element);
    return true;
  }

  const Assignment* assignment_;
  const Records* records_;
  std::size_t cases_seen_ = 0;
};

}  // namespace

std::string released_manifest(const Assignment& assignment, const Records& records) {
  tinyxml2::XMLDocument document;
  document.Parse(read_file(assignment.folder / "assignment.xml").c_str());
  Releaser(assignment, records).edit_children(document);
  tinyxml2::XMLPrinter printer;
  document.Print(&printer);
  return printer.CStr();
}

}  // namespace gpulab::course
