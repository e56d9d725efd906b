// Finds code that two pieces of work share, by fingerprints of runs of tokens.
//
// Names, types, constants, comments, braces and layout do not count, so renaming changes nothing.
// Runs are compared as a set, so moving code changes only those that cross a cut. Nothing is
// parsed. A match is a reason to read the two, never a verdict.
#pragma once

#include <set>
#include <span>
#include <unordered_set>

#include "course/course.hpp"

namespace gpulab::classroom {

struct Work {
  enum class Kind : std::uint8_t { student, reference, earlier };
  Kind kind = Kind::student;
  std::string name;
  std::string team;  // Work of one team is not compared.
  FileSet files;
};

// A lab's rungs, styles, baselines and known mistakes.
std::vector<Work> references_of(const course::Course& course, const course::Assignment& assignment);

using Fingerprints = std::vector<std::uint64_t>;  // Sorted, and each once.

class Fingerprinter {
 public:
  // What the lab gives to every student is subtracted: its templates, header and hand-out.
  Fingerprinter(const course::Course& course, const course::Assignment& assignment);

  [[nodiscard]] Fingerprints fingerprints_of(const FileSet& files) const;
  // The numbers of the lines that lie in runs with these prints.
  [[nodiscard]] static std::set<int> lines_with(const std::string& source,
                                                const Fingerprints& prints);

 private:
  std::unordered_set<std::uint64_t> given_;
};

Fingerprints shared_by(const Fingerprints& one, const Fingerprints& other);

// The share of the smaller one's prints that the other has too. A few prints prove little, so work
// that has fewer than 60 counts as having that many.
double similarity_of(std::size_t shared, std::size_t one, std::size_t other);

struct Closest {
  std::size_t place = 0;
  double similarity = 0;
};
Closest closest_to(const Fingerprints& own, std::span<const Fingerprints> others);

// From this up, `batch` calls a submission a close copy of a reference.
constexpr double close_copy = 0.8;

struct Match {
  std::size_t one = 0;  // A student's. Both are places in the list of works.
  std::size_t other = 0;
  double similarity = 0;
  Fingerprints shared;
};

// The references must come last. The most similar first. Between students, what a reference has too
// is left out if the two are close copies of it, and so is what over half of a class of 20 or more
// has.
std::vector<Match> rank_matches(const std::vector<Work>& works, const Fingerprinter& fingerprinter,
                                std::size_t most);

}  // namespace gpulab::classroom
