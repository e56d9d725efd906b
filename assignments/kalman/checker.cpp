// Makes tracks and hits, and checks their updates.
//
// The right answer is worked out in double precision with the gain matrix, which shares no step
// with the header's weighted mean. Errors are measured in the updated track's standard deviations.
#include <array>
#include <cstring>

#include "kalman.hpp"
#include "plugin/compare.hpp"
#include "plugin/random.hpp"

namespace fitting {
namespace {

using namespace gpulab::plugin;  // NOLINT(google-build-using-namespace)
using lab::packed;

struct Answer {
  BasicTrack<double> track{};
  double chi2 = 0;
};

Answer right_answer(const Track& track, const Hit& hit) {
  const auto prior = [&](int i, int j) -> double { return track.covariance[packed(i, j)]; };
  const double s_uu = prior(0, 0) + hit.covariance[0];
  const double s_uv = prior(1, 0) + hit.covariance[1];
  const double s_vv = prior(1, 1) + hit.covariance[2];
  const double scale = 1 / ((s_uu * s_vv) - (s_uv * s_uv));
  const double miss_u = static_cast<double>(hit.position[0]) - track.state[0];
  const double miss_v = static_cast<double>(hit.position[1]) - track.state[1];
  Answer answer;
  for (int i = 0; i < 5; ++i) {
    const double gain_u = scale * ((prior(i, 0) * s_vv) - (prior(i, 1) * s_uv));
    const double gain_v = scale * ((prior(i, 1) * s_uu) - (prior(i, 0) * s_uv));
    answer.track.state[i] = track.state[i] + (gain_u * miss_u) + (gain_v * miss_v);
    for (int j = 0; j <= i; ++j)
      answer.track.covariance[packed(i, j)] =
          prior(i, j) - (gain_u * prior(0, j)) - (gain_v * prior(1, j));
  }
  answer.chi2 =
      scale * ((s_vv * miss_u * miss_u) - (2 * s_uv * miss_u * miss_v) + (s_uu * miss_v * miss_v));
  return answer;
}

// Two causes that all five parameters share, and one of each one's own, make it positive definite.
Track make_track(Random& random) {
  constexpr std::array typical{0.3F, 0.3F, 0.01F, 0.01F, 0.002F};
  Track track{};
  std::array<float, 5> sigma{};
  std::array<std::array<float, 2>, 5> shared{};
  for (int i = 0; i < 5; ++i) {
    const auto at = static_cast<std::size_t>(i);
    sigma[at] = typical[at] * random.between(0.5F, 2);
    shared[at] = {random.between(-0.7F, 0.7F), random.between(-0.7F, 0.7F)};
    track.state[i] = typical[at] * random.between(-20, 20);
    for (std::size_t j = 0; j <= at; ++j) {
      const float own = j == at ? 0.3F : 0;
      track.covariance[packed(i, static_cast<int>(j))] =
          sigma[at] * sigma[j] *
          (own + (shared[at][0] * shared[j][0]) + (shared[at][1] * shared[j][1]));
    }
  }
  return track;
}

// With stereo strips, the errors in u and v go together.
Hit make_hit(const Track& track, bool is_stereo, Random& random) {
  const float sigma_u = random.between(0.1F, 0.4F);
  const float sigma_v = random.between(0.1F, 0.4F);
  const float correlation = is_stereo ? random.between(-0.8F, 0.8F) : 0;
  return {
      {track.state[0] + random.between(-0.8F, 0.8F), track.state[1] + random.between(-0.8F, 0.8F)},
      {sigma_u * sigma_u, correlation * sigma_u * sigma_v, sigma_v * sigma_v}};
}

class UpdateProblem : public Problem {
 public:
  UpdateProblem(std::uint32_t n, std::uint32_t batch, bool is_stereo, Seed seed, double tolerance)
      : tolerance_(tolerance) {
    Random random(seed);
    std::vector<Track> tracks(n);
    std::vector<Hit> hits(n);
    for (std::size_t i = 0; i < n; ++i)
      hits[i] = make_hit(tracks[i] = make_track(random), is_stereo, random);
    tracks_ = (inputs["tracks"] = Array::of(tracks)).as<Track>();
    hits_ = (inputs["hits"] = Array::of(hits)).as<Hit>();
    inputs["batch"] = Array::scalar(batch);
    output_bytes = {{"updated", n * sizeof(Track)}, {"chi2", n * sizeof(float)}};
    work = {static_cast<double>(n), "updates"};
  }

  std::optional<std::string> check(const Arrays& outputs) override {
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
      if (auto mismatch = check_track(outputs, i)) return mismatch;
    }
    return std::nullopt;
  }

  Diagnosis diagnose(const Arrays& outputs, const Rerun& /*rerun*/) override {
    std::size_t first = 0;
    while (first < tracks_.size() && !check_track(outputs, first)) ++first;
    if (first == tracks_.size()) return {};
    const Track& got = outputs.at("updated").as<Track>()[first];
    if (first > 0) {
      return {
          "some tracks", "The " + std::to_string(first) + " tracks before it are right.",
          "Does every batch, block or SIMD group get its own tracks, the last and partial one too? "
          "Is each copy's size in bytes?"};
    }
    if (std::ranges::equal(got.state, tracks_[0].state)) {
      return {"unchanged", "That track is as it came in.",
              "lab::update changes the track that it is given. Write that one out."};
    }
    if (!compare(got, outputs.at("chi2").as<float>()[0],
                 right_answer(tracks_[0], without_correlation(hits_[0])), 0)) {
      return {"stereo", "That is the update for a hit whose errors in u and v are independent.",
              "Use all three numbers of the hit's covariance."};
    }
    return {};
  }

  std::optional<CaseText> as_text(const Arrays* outputs) override {
    const auto row = [](const auto& track, const auto& more, int digits) {
      std::vector<float> numbers;
      const auto add = [&](const auto& part) {
        for (const auto number : part)
          numbers.push_back(static_cast<float>(number) + 0.0F);  // Adding 0 turns -0 into 0.
      };
      add(track.state);
      add(track.covariance);
      add(more);
      return table_text(numbers, numbers.size(), digits);
    };
    CaseText text{{{"input.txt", ""}}, "{dir}/input.txt", "", ""};
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
      const auto& [position, covariance] = hits_[i];
      text.files["input.txt"] +=
          row(tracks_[i],
              std::array{position[0], position[1], covariance[0], covariance[1], covariance[2]}, 0);
      const Answer right = right_answer(tracks_[i], hits_[i]);
      text.expected += row(right.track, std::array{right.chi2}, 4);
      if (outputs == nullptr) continue;
      text.actual += row(outputs->at("updated").as<Track>()[i],
                         std::array{outputs->at("chi2").as<float>()[i]}, 4);
    }
    return text;
  }

 private:
  static Hit without_correlation(Hit hit) {
    hit.covariance[1] = 0;
    return hit;
  }

  [[nodiscard]] Mismatch check_track(const Arrays& outputs, std::size_t i) const {
    return compare(outputs.at("updated").as<Track>()[i], outputs.at("chi2").as<float>()[i],
                   right_answer(tracks_[i], hits_[i]), i);
  }

  [[nodiscard]] Mismatch compare(const Track& got, float chi2, const Answer& right,
                                 std::size_t index) const {
    const auto is_near = [&](float value, double wanted, double squared_unit) {
      return (value - wanted) * (value - wanted) <= tolerance_ * tolerance_ * squared_unit;
    };
    const auto told = [&](const char* array, const std::string& member, float value,
                          double wanted) {
      return array + ("[" + std::to_string(index) + "]") + member +
             (is_unwritten(value) ? " was never written" : " is " + number_text(value)) +
             ", but should be " + number_text(static_cast<float>(wanted)) + ".";
    };
    const auto& [state, covariance] = right.track;
    for (int i = 0; i < 5; ++i) {
      const double variance = covariance[packed(i, i)];
      if (!is_near(got.state[i], state[i], variance))
        return told("updated", ".state[" + std::to_string(i) + "]", got.state[i], state[i]);
      for (int j = 0; j <= i; ++j) {
        const int at = packed(i, j);
        if (is_near(got.covariance[at], covariance[at], variance * covariance[packed(j, j)]))
          continue;
        return told("updated", ".covariance[" + std::to_string(at) + "]", got.covariance[at],
                    covariance[at]);
      }
    }
    if (is_near(chi2, right.chi2, (1 + right.chi2) * (1 + right.chi2))) return std::nullopt;
    return told("chi2", "", chi2, right.chi2);
  }

  double tolerance_;
  std::span<const Track> tracks_;
  std::span<const Hit> hits_;
};

}  // namespace
}  // namespace fitting

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  const auto n = parameters.number<std::uint32_t>("n");
  const auto batch = parameters.number<std::uint32_t>("batch", std::max(n, 1U));
  const std::string hits = parameters.text("hits", "stereo");
  if (n > 1U << 23U || batch == 0)
    throw std::invalid_argument("use at most 2^23 tracks, and a batch of at least 1");
  if (hits != "stereo" && hits != "pixel")
    throw std::invalid_argument("hits cannot be " + hits + ": use stereo or pixel");
  problem = std::make_unique<fitting::UpdateProblem>(n, batch, hits == "stereo", seed,
                                                     parameters.tolerance("error"));
}
