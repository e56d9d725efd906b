// Phrases that every kind of report shares, so that they agree.
#pragma once

#include "grading/grade.hpp"

namespace gpulab::report {

std::string title_of(grading::Stage stage);
std::string title_of_contestant(const std::string& name);

// "CUDA on NVIDIA H100", or as much of that as is known.
std::string platform_of(const grading::Result& result);

// "Score: 70 / 78, with 22 more marks not examined". The figures are the firm ones.
std::string score_in_words(double firm_score, double firm_max_score, double max_score);

// Which marks were not examined, why, and what would examine them.
std::string in_words(const grading::Unexamined& part);

// An item's reason. Where none of its marks are firm, it starts with the provisional figure.
std::string reason_of(const grading::Item& item);

// That score, or why there is none.
std::string headline_of(const grading::Result& result);

// What a reader must know to weigh the result, a sentence each.
std::vector<std::string> caveats_of(const grading::Result& result);

// "solution.cu:12, called from solution.cu:40"
std::string place_of(const grading::Finding& finding);
std::string also_of(const grading::Finding& finding);

// A finding with no markup.
std::string plain_text_of(const grading::Finding& finding);

// "on n=1024, the median of 21 calls", or that it is an estimate.
std::string method_of(const grading::Speed& speed);

// What the timed call gets done in a second, as sentences. Empty if the lab does not say.
std::string rates_of(const grading::Result& result);

std::string in_milliseconds(double seconds);
std::string in_three_digits(double value);  // "58.3", "1.25 M"
std::string in_gigaflops(double flops_per_second);

}  // namespace gpulab::report
