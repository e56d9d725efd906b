// A result as one HTML page that needs no other file and runs no script.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

// What a class's gradebook adds to a result.
struct StaffAdjustments {
  struct Line {
    std::string title;
    std::string marks;
    std::string reason;
  };
  std::string headline;     // It replaces the result's.
  std::vector<Line> lines;  // From the grader's marks to that headline.
  std::vector<std::string> caveats;
  std::multimap<SourceLine, std::string> notes;  // What staff have written on the source.
};

std::string to_html(const Result& result, const std::optional<StaffAdjustments>& adjusted = {});

// The style sheet of all gpulab's pages.
const char* page_style();

}  // namespace gpulab::report
