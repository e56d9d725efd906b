// Matches as a page that shows each pair side by side, and as JSON.
#pragma once

#include "classroom/similarity.hpp"

namespace gpulab::classroom {

// "ana", "reference/pi/cuda/naive", "2026/ben, of an earlier term"
std::string title_of(const Work& work);

std::string to_similar_page(const std::string& lab, const std::vector<Work>& works,
                            const std::vector<Match>& matches);
std::string to_json(const std::vector<Work>& works, const std::vector<Match>& matches);

}  // namespace gpulab::classroom
