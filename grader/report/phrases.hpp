// The parts that every kind of report shares, so that all of them say the same.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

std::string title_of(Stage stage);
// What a report calls the submission or a reference in a table of times.
std::string title_of_program(const std::string& name);
// "CUDA on NVIDIA H100", or as much of that as is known.
std::string platform_of(const Result& result);
// The submission's path. Empty for the current folder.
std::string path_of(const Result& result);

// "Score: 70 / 78, with 22 more marks not examined". The first two figures are the firm ones.
Message score_in_words(double firm_score, double firm_max_score, double max_score);
// That score, or the reason why there is none.
std::string headline_of(const Result& result);
// Which marks were not examined, why not, and what would examine them.
std::string in_words(const Unexamined& part);
// An item's reason. If none of its marks are firm, the reason starts with the estimated mark.
std::string reason_of(const Item& item);
// The sections that a mark sheet shows. A replay of one case or one call has none.
std::vector<Section> sections_to_show(const Result& result);
// What a reader must know to judge the result, one sentence for each thing.
std::vector<std::string> caveats_of(const Result& result);

// A copy for people to read. If a checker has found a defect, wrong answers with the same advice
// become one finding, which lists their test cases.
std::vector<Finding> with_consequences_merged(const std::vector<Finding>& findings);

// Findings that are the same mistake on different lines.
using FindingGroup = std::vector<const Finding*>;
// In the order in which to fix them: wrong answers and memory errors come first.
std::vector<FindingGroup> grouped(const std::vector<Finding>& findings);
// Whether a repeat's own message says something that the first finding's message does not.
bool repeats_differ(const Finding& finding);

// "solution.cu:12, called from solution.cu:40"
std::string place_of(const Lines& lines);
// The first few, and how many more there are.
std::string short_list(const std::vector<std::string>& items);
// A finding without any markup.
std::string plain_text_of(const Finding& finding);

// The rows of a table of times, under their titles, with the submission first.
std::vector<std::pair<std::string, TimedProgram>> timed_programs(const Speed& speed);
// How the times were measured or estimated, as a sentence.
std::string method_of(const Speed& speed);
// How much work the timed call does in a second, as sentences. Empty if the lab does not say.
std::string rates_of(const Result& result);

}  // namespace gpulab::report
