// Recognises the usual mistakes, by making each of them and comparing.
#include <functional>

#include "checker.hpp"

namespace trap {
namespace {

using std::to_string;

struct Suspect {
  Model model;
  Diagnosis diagnosis;
};

class Suspects {
 public:
  explicit Suspects(const Model& right) : right_(right) {}

  // `what` ends the sentence "It is what one gets".
  template <typename Value>
  void add(Value Model::* member, Value value, const std::string& cause, const std::string& what,
           const std::string& advice) {
    if (right_.*member == value) return;
    all.push_back({right_, {cause, "It is what one gets " + what + ".", advice}});
    all.back().model.*member = value;
  }

  std::vector<Suspect> all;

 private:
  Model right_;
};

void add_schemes(Suspects& suspects, const Model& right) {
  const auto add = [&](Scheme scheme, const std::string& what, const std::string& advice) {
    suspects.add(&Model::scheme, scheme, what, what, advice);
  };
  const std::string midpoint =
      "RK2 takes half a step to the midpoint, works out all the rates there, and with those takes "
      "a whole step from the start.";
  if (right.scheme == Scheme::euler) {
    add(Scheme::midpoint, "with RK2 in place of Euler's method", "Look at params.method.");
    add(Scheme::semi_implicit, "by moving a particle with its new velocity",
        "In Euler's method the position changes by dt times the old velocity.");
    add(Scheme::in_place, "by moving particles while others still need their old places",
        "Write each step to a second array, and swap the two afterwards.");
    return;
  }
  add(Scheme::euler, "with Euler's method in place of RK2", "Look at params.method. " + midpoint);
  add(Scheme::heun, "with Heun's method, which averages the rates at both ends", midpoint);
  add(Scheme::stale_field, "if B is not worked out again at the midpoint", midpoint);
  add(Scheme::stale_coulomb, "if the Coulomb force is not worked out again at the midpoint",
      midpoint);
  add(Scheme::from_midpoint, "by taking the whole step from the midpoint", midpoint);
}

void add_forces(Suspects& suspects, const Model& right) {
  const auto add = [&]<typename Value>(Value Model::* member, Value value, const std::string& what,
                                       const std::string& advice) {
    suspects.add(member, value, what, what, advice);
  };
  const std::string coulomb =
      "Particle i gains coulomb * q_i * q_j * (r_i - r_j) / (distance^2 + softening^2)^(3/2) from "
      "each j: like charges repel.";
  const std::string lorentz =
      "Add q * cross(v, B) to the acceleration, with B from the particle's position.";
  add(&Model::coulomb, -right.coulomb, "with the sign of the Coulomb force reversed", coulomb);
  add(&Model::coulomb, 0.0, "with no Coulomb force", coulomb);
  add(&Model::coulomb, 1.0, "without the factor params.coulomb", coulomb);
  add(&Model::own_charge, false, "without the particle's own charge in the Coulomb force", coulomb);
  add(&Model::source_charge, false, "without the other particle's charge in the Coulomb force",
      coulomb);
  add(&Model::pole_strength, 0.0, "with no Lorentz force", lorentz);
  add(&Model::pole_strength, -right.pole_strength,
      "with the sign of the Lorentz force reversed, as by cross(B, v)", lorentz);
  add(&Model::lorentz_charge, false, "without the charge in the Lorentz force", lorentz);
  add(&Model::softening_squared, std::sqrt(right.softening_squared),
      "by adding the softening, not its square, to the squared distance",
      "params.softening is epsilon: square it.");
}

void add_loops(Suspects& suspects, const Model& right, std::size_t n) {
  const std::string advice =
      "Round the number of tiles up. In the last one, give the places past n a charge of 0.";
  suspects.add(&Model::dropped_sources, std::size_t{1}, "sources",
               "if the last particle pushes no other", "Loop over all n particles. " + advice);
  std::size_t tried = 1;
  for (std::size_t tile = 16; tile <= 1024 && tile < n; tile *= 2) {
    if (n % tile <= tried) continue;
    tried = n % tile;
    suspects.add(
        &Model::dropped_sources, tried, "sources",
        "if the last " + to_string(tried) + " particles, which do not fill a tile, push no other",
        advice);
  }
  const std::string swap =
      "Run params.steps steps, each from the result of the last, and copy back the array that was "
      "written last.";
  suspects.add(&Model::steps, 0U, "no step", "with no step at all: the output is the input", swap);
  suspects.add(&Model::steps, right.steps - 1, "step count", "with one step too few", swap);
  suspects.add(&Model::steps, right.steps + 1, "step count", "with one step too many", swap);
  suspects.add(&Model::steps, 1U, "step count", "with one step only", swap);
}

}  // namespace

Diagnosis recognise_mistake(const Model& right, const Bodies& before, const Bodies& actual,
                            double tolerance) {
  Suspects suspects(right);
  add_schemes(suspects, right);
  add_forces(suspects, right);
  add_loops(suspects, right, before.size());

  // The first particles alone would show little, so past this there is no quick way to tell.
  constexpr double most_pairs = 2e7;
  const auto n = static_cast<double>(before.size());
  if (n * n * right.steps <= most_pairs) {
    for (const Suspect& suspect : suspects.all) {
      if (error_of(actual, suspect.model.run(before), before).size <= tolerance) {
        return suspect.diagnosis;
      }
    }
  }
  if (error_of(actual, right.run(before), before).size < 10 * tolerance) {
    return {"precision", "That is near, but further than rounding in floats explains.",
            "Look for a rough approximation, such as half precision or a coarse inverse square "
            "root, and for a pair that is left out."};
  }
  return {"unknown", "It matches none of the usual mistakes on its own.",
          "Narrow it down with `--case n=1,steps=1,method=euler`, which has only the Lorentz "
          "force, and `--case n=2,steps=1,method=euler,strength=0`, which has only the Coulomb "
          "force. If those pass, add steps, RK2 and particles in turn."};
}

}  // namespace trap
