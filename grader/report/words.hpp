// The `report` module: turns a result into terminal text, HTML, JSON, JUnit or a host's answer.
//
// Every sentence about a submission is in the files of report/messages/, and words() is the only
// code that reads them. This module runs nothing and changes no mark. Whatever it prints of a
// student's text is printable, and escaped as the format needs.
//
// Start with messages/README.md, and then terminal.cpp.
#pragma once

#include <map>

#include "model/message.hpp"

namespace gpulab::report {

using namespace model;

// The message as printable text. Throws std::logic_error for a key that no file has.
std::string words(const Message& message);

// Every message's template, by its key.
const std::map<std::string, std::string>& message_templates();

std::string in_milliseconds(double seconds);
std::string in_three_digits(double value);  // "58.3", "1.25 M"
std::string in_gigaflops(double flops_per_second);

}  // namespace gpulab::report
