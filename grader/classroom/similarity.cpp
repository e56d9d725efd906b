#include "classroom/similarity.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "submission/tokens.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

using submission::Token;

constexpr std::size_t run_tokens = 12;

// The text that stands for a token in a fingerprint. Empty if the token is ignored.
std::string_view canonical_spelling(const Token& token) {
  static const auto words_in = [](std::string_view text) {
    const std::vector<std::string> words = split(text);
    return std::set<std::string, std::less<>>(words.begin(), words.end());
  };
  static const auto idle = words_in(
      "{ } const constexpr static inline volatile std :: unsigned signed long short __restrict__ "
      "restrict namespace");
  static const auto kept = words_in(
      "if else for while do switch case break continue return goto try catch throw new delete "
      "sizeof template struct "
      "class pragma omp threadIdx blockIdx blockDim gridDim barrier");
  if (token.kind == Token::Kind::number) return "0";
  if (token.kind == Token::Kind::text) return "\"";
  const std::string_view word = token.spelling;
  if (idle.contains(word) || word == ":") return {};
  const bool is_api = word.starts_with("__") || word.starts_with("atomic") ||
                      word.starts_with("get_") ||
                      (word.starts_with("cuda") && word.size() > 4 && word[4] < 'Z') ||
                      (word.starts_with("cl") && word.size() > 2 && word[2] < 'Z');
  return token.kind == Token::Kind::sign || kept.contains(word) || is_api ? word : "x";
}

struct TokenRun {
  std::uint64_t print;
  int first_line;
  int last_line;
};

std::vector<TokenRun> runs_in(const std::string& source) {
  std::vector<std::pair<std::uint64_t, int>> tokens;
  std::string_view before;
  int include_line = 0;
  for (const Token& token : submission::tokens_of(source)) {
    if (token.spelling == "include") include_line = token.line;
    const std::string_view canonical_text = canonical_spelling(token);
    // A type and the name after it count as one token, so that "unsigned i" matches "std::size_t
    // i".
    if (token.line == include_line || canonical_text.empty() || canonical_text == "#" ||
        (canonical_text == "x" && before == "x"))
      continue;
    tokens.emplace_back(std::hash<std::string_view>{}(before = canonical_text), token.line);
  }
  std::vector<TokenRun> runs;
  for (std::size_t first = 0; first + run_tokens <= tokens.size(); ++first) {
    std::uint64_t print = 0;
    for (const auto& [hash, line] : std::span(tokens).subspan(first, run_tokens))
      print = (print * 0x100000001B3) + hash;
    runs.push_back({print, tokens[first].second, tokens[first + run_tokens - 1].second});
  }
  return runs;
}

Fingerprints without(Fingerprints prints, const Fingerprints& others) {
  std::erase_if(prints,
                [&](std::uint64_t print) { return std::ranges::binary_search(others, print); });
  return prints;
}

// The fingerprints that are too common to say who copied from whom.
Fingerprints common_fingerprints(const std::vector<Work>& works,
                                 const std::vector<Fingerprints>& prints) {
  const auto students =
      static_cast<std::size_t>(std::ranges::count(works, Work::Kind::student, &Work::kind));
  std::unordered_map<std::uint64_t, std::size_t> holders;
  for (std::size_t i = 0; i < works.size() && students >= 20; ++i) {
    if (works[i].kind != Work::Kind::student) continue;
    for (const std::uint64_t print : prints[i]) ++holders[print];
  }
  Fingerprints common;
  for (const auto& [print, count] : holders) {
    if (2 * count > students) common.push_back(print);
  }
  std::ranges::sort(common);
  return common;
}

class Ranking {
 public:
  explicit Ranking(std::size_t most) : most_(most) {}

  void offer(std::size_t one, std::size_t other, double similarity) {
    if (similarity <= least_) return;
    best_.push_back({one, other, similarity});
    if (best_.size() == 4 * most_) least_ = cut().back().similarity;
  }

  std::vector<Match>& cut() {
    std::ranges::stable_sort(best_, std::greater{}, &Match::similarity);
    best_.resize(std::min(best_.size(), most_));
    return best_;
  }

 private:
  std::size_t most_;
  double least_ = 0.2;  // Unrelated solutions of one lab share that much.
  std::vector<Match> best_;
};

// Adds each student's closest reference to the ranking. Returns each student's fingerprints,
// without those of a reference that they are a close copy of.
std::vector<Fingerprints> match_references(const std::vector<Work>& works,
                                           const std::vector<Fingerprints>& prints,
                                           Ranking& ranking) {
  const auto first = static_cast<std::size_t>(
      std::ranges::find(works, Work::Kind::reference, &Work::kind) - works.begin());
  std::vector<Fingerprints> own = prints;
  for (std::size_t i = 0; i < first; ++i) {
    const auto [place, similarity] = closest_to(prints[i], std::span(prints).subspan(first));
    if (works[i].kind == Work::Kind::student) ranking.offer(i, first + place, similarity);
    if (similarity >= close_copy) own[i] = without(prints[i], prints[first + place]);
  }
  return own;
}

void match_students(const std::vector<Work>& works, const std::vector<Fingerprints>& prints,
                    Ranking& ranking) {
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> holders;
  for (std::size_t i = 0; i < works.size(); ++i) {
    if (works[i].kind == Work::Kind::reference) continue;
    std::vector<std::size_t> shared(i);
    for (const std::uint64_t print : prints[i]) {
      std::vector<std::uint32_t>& before = holders[print];
      for (const std::uint32_t j : before) ++shared[j];
      before.push_back(static_cast<std::uint32_t>(i));
    }
    for (std::size_t j = 0; j < i; ++j) {
      const auto [one, other] =
          works[j].kind == Work::Kind::student ? std::pair(j, i) : std::pair(i, j);
      if (works[one].kind != Work::Kind::student ||
          (!works[i].team.empty() && works[i].team == works[j].team))
        continue;
      ranking.offer(one, other, similarity_of(shared[j], prints[i].size(), prints[j].size()));
    }
  }
}

}  // namespace

std::vector<Work> references_of(const course::Course& course,
                                const course::Assignment& assignment) {
  const course::FileRules rules = assignment.file_rules();
  std::vector<Work> works;
  const auto add = [&](submission::Submission read) {
    works.push_back({.kind = Work::Kind::reference,
                     .name = read.path.lexically_relative(course.root()),
                     .files = std::move(read.files)});
  };
  for (const course::ReferenceSet& reference_set : assignment.reference_sets) {
    for (const course::Reference& reference : reference_set.references)
      add(submission::read_reference(reference, assignment));
  }
  // A mistake that is a patch is nearly the same as its reference, which is here already.
  for (const course::KnownMistake& mistake : course::known_mistakes(assignment)) {
    if (!mistake.patched_reference) add(submission::read_mistake(mistake, rules));
  }
  return works;
}

Fingerprinter::Fingerprinter(const course::Course& course, const course::Assignment& assignment) {
  std::vector<std::string> texts;
  for (auto& [name, content] : assignment.read_student_files()) texts.push_back(std::move(content));
  if (const fs::path templates = course.root() / "templates" / assignment.id;
      fs::is_directory(templates)) {
    for (auto& [name, content] : read_folder(templates)) texts.push_back(std::move(content));
  }
  for (const std::string& text : texts) {
    for (const TokenRun& run : runs_in(text)) given_.insert(run.print);
  }
}

Fingerprints Fingerprinter::fingerprints_of(const FileSet& files) const {
  Fingerprints prints;
  for (const auto& [name, content] : files) {
    for (const TokenRun& run : runs_in(content)) {
      if (!given_.contains(run.print)) prints.push_back(run.print);
    }
  }
  std::ranges::sort(prints);
  prints.erase(std::ranges::unique(prints).begin(), prints.end());
  return prints;
}

std::set<int> Fingerprinter::lines_with(const std::string& source, const Fingerprints& prints) {
  std::set<int> lines;
  int covered = 0;
  for (const TokenRun& run : runs_in(source)) {
    if (!std::ranges::binary_search(prints, run.print)) continue;
    for (int line = std::max(run.first_line, covered); line <= run.last_line; ++line)
      lines.insert(line);
    covered = run.last_line;
  }
  return lines;
}

Fingerprints shared_by(const Fingerprints& one, const Fingerprints& other) {
  Fingerprints shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return shared;
}

double similarity_of(std::size_t shared, std::size_t one, std::size_t other) {
  return static_cast<double>(shared) /
         static_cast<double>(std::max<std::size_t>(std::min(one, other), 60));
}

// Of two that are equally similar, the one that shares more.
Closest closest_to(const Fingerprints& own, std::span<const Fingerprints> others) {
  Closest closest;
  std::size_t most_shared = 0;
  for (std::size_t i = 0; i < others.size(); ++i) {
    const std::size_t shared = shared_by(own, others[i]).size();
    const double similarity = similarity_of(shared, own.size(), others[i].size());
    if (std::pair(similarity, shared) <= std::pair(closest.similarity, most_shared)) continue;
    closest = {i, similarity};
    most_shared = shared;
  }
  return closest;
}

std::vector<Match> rank_matches(const std::vector<Work>& works, const Fingerprinter& fingerprinter,
                                std::size_t most) {
  std::vector<Fingerprints> prints(works.size());
  std::ranges::transform(works, prints.begin(), [&](const Work& work) {
    return fingerprinter.fingerprints_of(work.files);
  });
  Ranking ranking(most);
  std::vector<Fingerprints> own = match_references(works, prints, ranking);
  const Fingerprints common = common_fingerprints(works, own);
  for (Fingerprints& one : own) one = without(std::move(one), common);
  match_students(works, own, ranking);

  std::vector<Match> matches = ranking.cut();
  for (Match& match : matches) {
    const std::vector<Fingerprints>& compared =
        works[match.other].kind == Work::Kind::reference ? prints : own;
    match.shared = shared_by(compared[match.one], compared[match.other]);
  }
  return matches;
}

}  // namespace gpulab::classroom
