// Updates a text file of tracks with your kalman_update:
//
//   ./kalman [INPUT [OUTPUT]]
//
// A row has a track's 5 + 15 numbers, then its hit's 2 + 3. A row of the output has the updated
// track and chi squared. With no OUTPUT, or "-", it prints. The grader does not use this file.
#include <sstream>

#include "kalman.hpp"
#include "lab_files.hpp"

namespace {

lab::Words column_names() {
  lab::Words names;
  for (const auto& [stem, count] : {std::pair{"x", 5}, {"c", 15}, {"m", 2}, {"r", 3}}) {
    for (int i = 0; i < count; ++i) names.push_back(stem + std::to_string(i));
  }
  return names;
}

void run(const lab::Words& arguments) {
  if (arguments.size() > 2) throw std::runtime_error("usage: kalman [INPUT [OUTPUT]]");
  std::vector<Track> tracks;
  std::vector<Hit> hits;
  for (const lab::Row& row :
       lab::read_rows(arguments.empty() ? "data/two.txt" : arguments[0], column_names())) {
    std::size_t column = 0;
    const auto fill = [&](auto& numbers) {
      for (float& number : numbers) number = row.at<float>(column++);
    };
    fill(tracks.emplace_back().state);
    fill(tracks.back().covariance);
    fill(hits.emplace_back().position);
    fill(hits.back().covariance);
  }

  if (setup() != 0) throw std::runtime_error("setup() failed");
  std::vector<Track> updated(tracks.size());
  std::vector<float> chi2(tracks.size());
  const int status = kalman_update(tracks.data(), hits.data(), updated.data(), chi2.data(),
                                   static_cast<std::uint32_t>(tracks.size()));
  teardown();
  if (status != 0) throw std::runtime_error("kalman_update() failed");

  std::ostringstream text;
  text.precision(4);
  for (std::size_t i = 0; i < updated.size(); ++i) {
    // Adding 0 turns -0 into 0.
    for (const float number : updated[i].state) text << number + 0.0F << ' ';
    for (const float number : updated[i].covariance) text << number + 0.0F << ' ';
    text << chi2[i] << '\n';
  }
  lab::write_text(arguments.size() > 1 ? arguments[1] : "-", text.str());
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
