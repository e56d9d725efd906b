// Finds code that two submissions share, by fingerprints of runs of tokens.
//
// Names, types, constants, comments, braces and layout are ignored, so renaming changes nothing.
// The runs are compared as a set, so moving code changes only the runs that cross its ends. Nothing
// is parsed. A match is a reason to read the two submissions, never a verdict.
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

// A lab's reference solutions of every kind, and its known mistakes.
std::vector<Work> references_of(const course::Course& course, const course::Assignment& assignment);

using Fingerprints = std::vector<std::uint64_t>;  // Sorted, and each once.

class Fingerprinter {
 public:
  // What the lab gives to every student is subtracted: its templates, header and hand-out.
  Fingerprinter(const course::Course& course, const course::Assignment& assignment);

  [[nodiscard]] Fingerprints fingerprints_of(const FileSet& files) const;
  // The numbers of the lines that are in runs with these fingerprints.
  [[nodiscard]] static std::set<int> lines_with(const std::string& source,
                                                const Fingerprints& prints);

 private:
  std::unordered_set<std::uint64_t> given_;
};

Fingerprints shared_by(const Fingerprints& one, const Fingerprints& other);

// The share of the smaller submission's fingerprints that the other one has too. A few fingerprints
// prove little, so a submission with fewer than 60 counts as having 60.
double similarity_of(std::size_t shared, std::size_t one, std::size_t other);

struct Closest {
  std::size_t place = 0;
  double similarity = 0;
};
Closest closest_to(const Fingerprints& own, std::span<const Fingerprints> others);

// From this up, `batch` calls a submission a close copy of a reference.
constexpr double close_copy = 0.8;

struct Match {
  std::size_t one = 0;  // An index into the list of works, as is `other`. This one is a student's.
  std::size_t other = 0;
  double similarity = 0;
  Fingerprints shared;
};

// Returns the matches, most similar first. In `works`, the references must come last. Two kinds of
// code are ignored between students: a reference's code, if both are close copies of that
// reference; and code that over half of a class of 20 or more has.
std::vector<Match> rank_matches(const std::vector<Work>& works, const Fingerprinter& fingerprinter,
                                std::size_t most);

}  // namespace gpulab::classroom
