// Has the submission run on with both methods, a call for each frame, for picture.html.
#include <algorithm>

#include "checker.hpp"

namespace trap {

using gpulab::plugin::Array;

Arrays TrapProblem::picture(const Arrays& /*outputs*/, const gpulab::plugin::Rerun& rerun) {
  // These keep the page near 4 MB.
  constexpr std::size_t most_frames = 512;
  constexpr std::size_t most_places = most_frames * 256;
  const std::size_t frames = std::clamp<std::size_t>(
      most_places / std::max<std::size_t>(particles().size(), 1), 1, most_frames);

  Arrays arrays = inputs;
  for (const auto& [name, method] : {std::pair{"rk2", Method::rk2}, {"euler", Method::euler}}) {
    TrapParams params = params_;
    params.method = method;
    std::vector<Particle> now(particles().begin(), particles().end());
    std::vector<float> places;
    std::vector<double> energies;
    for (std::size_t frame = 0;; ++frame) {
      for (const Particle& particle : now) {
        places.insert(places.end(), {particle.x, particle.y, particle.z});
      }
      energies.push_back(Model(params).energy(bodies_of(now)));
      const auto outputs =
          frame < frames ? rerun(TrapProblem(now, params, tolerances_)) : std::nullopt;
      if (!outputs) break;
      std::ranges::copy(outputs->at("output").as<Particle>(), now.begin());
    }
    arrays[std::string(name) + "_places"] = Array::of(places);
    arrays[std::string(name) + "_energies"] = Array::of(energies);
  }
  return arrays;
}

}  // namespace trap
