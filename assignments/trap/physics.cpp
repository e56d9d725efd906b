#include "physics.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <thread>

namespace trap {
namespace {

// Calls work(i) for each i below `count`, on every core if that is worth it.
template <typename Work>
void for_each_index(std::size_t count, std::size_t pairs_each, const Work& work) {
  const std::size_t parts = std::clamp<std::size_t>(
      count * pairs_each / 500'000, 1, std::max(std::thread::hardware_concurrency(), 1U));
  const auto do_part = [&](std::size_t part) {
    for (std::size_t i = count * part / parts; i < count * (part + 1) / parts; ++i) work(i);
  };
  std::vector<std::future<void>> others;
  for (std::size_t part = 1; part < parts; ++part) {
    others.push_back(std::async(std::launch::async, do_part, part));
  }
  do_part(0);
}

// One body's rates of change, with the two forces apart.
struct Rate {
  Vec v;
  Vec coulomb;
  Vec lorentz;
};

Rate rate_of(const Model& model, const Body& body, const Bodies& sources) {
  return {body.v, model.repulsion(body, sources), model.lorentz(body.q, body.r, body.v)};
}

std::vector<Rate> rates_of(const Model& model, const Bodies& bodies) {
  std::vector<Rate> rates(bodies.size());
  for_each_index(bodies.size(), bodies.size(),
                 [&](std::size_t i) { rates[i] = rate_of(model, bodies[i], bodies); });
  return rates;
}

Body moved(const Body& body, const Rate& rate, double dt) {
  return {body.r + (dt * rate.v), body.v + (dt * (rate.coulomb + rate.lorentz)), body.q};
}

Bodies all_moved(Bodies bodies, const std::vector<Rate>& rates, double dt) {
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies[i] = moved(bodies[i], rates[i], dt);
  return bodies;
}

Bodies midpoint_step(const Model& model, const Bodies& bodies, const std::vector<Rate>& first) {
  const Bodies half_way = all_moved(bodies, first, model.dt / 2);
  std::vector<Rate> second = rates_of(model, half_way);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (model.scheme == Scheme::stale_field) {
      second[i].lorentz = model.lorentz(bodies[i].q, bodies[i].r, half_way[i].v);
    }
    if (model.scheme == Scheme::stale_coulomb) second[i].coulomb = first[i].coulomb;
  }
  return all_moved(model.scheme == Scheme::from_midpoint ? half_way : bodies, second, model.dt);
}

Bodies step(const Model& model, Bodies bodies) {
  if (model.scheme == Scheme::in_place) {
    for (Body& body : bodies) body = moved(body, rate_of(model, body, bodies), model.dt);
    return bodies;
  }
  std::vector<Rate> rates = rates_of(model, bodies);
  switch (model.scheme) {
    case Scheme::semi_implicit:
      for (Rate& rate : rates) rate.v = rate.v + (model.dt * (rate.coulomb + rate.lorentz));
      [[fallthrough]];
    case Scheme::euler:
      return all_moved(bodies, rates, model.dt);
    case Scheme::heun:
      return all_moved(all_moved(bodies, rates, model.dt / 2),
                       rates_of(model, all_moved(bodies, rates, model.dt)), model.dt / 2);
    default:
      return midpoint_step(model, bodies, rates);
  }
}

}  // namespace

Bodies bodies_of(std::span<const Particle> particles) {
  Bodies bodies(particles.size());
  std::ranges::transform(particles, bodies.begin(), [](const Particle& p) {
    return Body{{p.x, p.y, p.z}, {p.vx, p.vy, p.vz}, p.charge};
  });
  return bodies;
}

Vec Model::field(Vec r) const {
  const auto from_pole = [&](double z) {
    const Vec away = r - Vec{0, 0, z};
    return (pole_strength / (away.squared() * away.length())) * away;
  };
  return from_pole(-pole_offset) - from_pole(pole_offset);
}

Vec Model::lorentz(double q, Vec r, Vec v) const {
  const Vec b = field(r);
  return (lorentz_charge ? q : 1) *
         Vec{(v.y * b.z) - (v.z * b.y), (v.z * b.x) - (v.x * b.z), (v.x * b.y) - (v.y * b.x)};
}

Vec Model::repulsion(const Body& on, const Bodies& sources) const {
  Vec sum;
  for (const Body& source : std::span(sources).first(sources.size() - dropped_sources)) {
    const Vec away = on.r - source.r;
    const double squared = away.squared() + softening_squared;
    sum = sum + (((source_charge ? source.q : 1) / (squared * std::sqrt(squared))) * away);
  }
  return (coulomb * (own_charge ? on.q : 1)) * sum;
}

Bodies Model::run(Bodies bodies) const {
  for (std::uint32_t done = 0; done < steps; ++done) bodies = step(*this, std::move(bodies));
  return bodies;
}

Bodies Model::step_some(const Bodies& bodies, const std::vector<std::size_t>& chosen) const {
  Bodies half_way = bodies;
  for (Body& body : half_way) body.r = body.r + (dt / 2 * body.v);
  Bodies result(chosen.size());
  for_each_index(chosen.size(), bodies.size(), [&](std::size_t i) {
    const Body& body = bodies[chosen[i]];
    Rate rate = rate_of(*this, body, bodies);
    if (scheme == Scheme::midpoint) rate = rate_of(*this, moved(body, rate, dt / 2), half_way);
    result[i] = moved(body, rate, dt);
  });
  return result;
}

double Model::energy(const Bodies& bodies) const {
  double sum = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    sum += bodies[i].v.squared() / 2;
    for (std::size_t j = 0; j < i; ++j) {
      sum += coulomb * bodies[i].q * bodies[j].q /
             std::sqrt((bodies[i].r - bodies[j].r).squared() + softening_squared);
    }
  }
  return sum;
}

Error error_of(const Bodies& actual, const Bodies& expected, const Bodies& before) {
  Error error;
  for (const auto part : {&Body::r, &Body::v}) {
    double change = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
      change += (expected[i].*part - before[i].*part).squared();
    }
    change = std::sqrt(change / static_cast<double>(before.size()));
    for (std::size_t i = 0; i < before.size(); ++i) {
      const double off = (actual[i].*part - expected[i].*part).length();
      if (off == 0) continue;
      const double size = std::isnan(off) ? std::numeric_limits<double>::infinity() : off / change;
      if (size > error.size) error = {size, i, part == &Body::v};
    }
  }
  return error;
}

}  // namespace trap
