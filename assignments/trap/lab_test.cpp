// The oracle against values worked out independently, the checker, the program and the picture.
#include <algorithm>

#include "../lab_files.hpp"
#include "checker.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace trap {
namespace {

using gpulab::plugin::Array;
using gpulab::plugin::Problem;
using gpulab::testing::says;
using gpulab::testing::StudentFolder;
using Particles = std::vector<Particle>;

constexpr TrapParams defaults{0.25F, 8, 1, 1.0F / 16, 1.0F / 64, 8, Method::rk2};

Bodies bodies_in(const gpulab::fs::path& file) {
  Bodies bodies;
  for (const lab::Row& row : lab::read_rows(file, {"x", "y", "z", "charge", "vx", "vy", "vz"})) {
    const auto at = [&](std::size_t column) { return row.at<double>(column); };
    bodies.push_back({{at(0), at(1), at(2)}, {at(4), at(5), at(6)}, at(3)});
  }
  return bodies;
}

Bodies dataset(const std::string& name) {
  return bodies_in(gpulab::Installation::beside_this_program().course() / "datasets/trap" / name);
}

std::unique_ptr<Problem> make(const std::string& shape) {
  return gpulab::testing::problem_of(gpulab_make_problem, "trap", shape);
}

Model model_of(const Problem& problem) {
  return Model(problem.inputs.at("params").as<TrapParams>()[0]);
}

Bodies input_of(const Problem& problem) {
  return bodies_of(problem.inputs.at("input").as<Particle>());
}

Arrays answer(const Bodies& bodies) {
  Particles particles(bodies.size());
  std::ranges::transform(bodies, particles.begin(), [](const Body& body) {
    const auto single = [](double value) { return static_cast<float>(value); };
    return Particle{single(body.r.x), single(body.r.y), single(body.r.z), single(body.q),
                    single(body.v.x), single(body.v.y), single(body.v.z), NAN};
  });
  return {{"output", Array::of(particles)}};
}

std::string feedback_on(Problem& problem, const Bodies& bodies) {
  const auto mismatch = problem.check(answer(bodies));
  return mismatch ? *mismatch + " " + problem.diagnose(answer(bodies), {}).message : "right";
}

}  // namespace

TEST_CASE("The oracle gives the known states of three particles", "[trap]") {
  Model model(defaults);
  CHECK(error_of(model.run(dataset("three.txt")), dataset("three.rk2.txt"), dataset("three.txt"))
            .size < 2e-6);
  model.scheme = Scheme::euler;
  CHECK(error_of(model.run(dataset("three.txt")), dataset("three.euler.txt"), dataset("three.txt"))
            .size < 2e-6);
}

TEST_CASE("One particle turns back where a mirror should turn it", "[trap]") {
  const Model model({0, 8, 1, 1.0F / 16, 1.0F / 512, 1, Method::rk2});
  Bodies bodies = dataset("mirror.txt");
  while (bodies[0].v.z > 0) bodies = model.run(bodies);
  CHECK(std::abs(bodies[0].r.z - 0.2712) < 1e-4);
}

TEST_CASE("Two opposite charges go round once in the known period, and keep their energy",
          "[trap]") {
  const Model model({1, 0, 1, 1.0F / 16, 4.455893F / 4096, 4096, Method::rk2});
  const double speed = std::sqrt(2 / std::pow(1 + model.softening_squared, 1.5)) / 2;
  const Bodies start{{{0.5, 0, 0}, {0, speed, 0}, 1}, {{-0.5, 0, 0}, {0, -speed, 0}, -1}};
  const Bodies end = model.run(start);
  CHECK((end[0].r - start[0].r).length() < 1e-5);
  CHECK(std::abs(model.energy(end) - model.energy(start)) < 1e-7);
}

TEST_CASE("Each known mistake fails, and is called by its name", "[trap]") {
  const auto [method, scheme, name] = GENERATE(table<std::string, Scheme, const char*>(
      {{"rk2", Scheme::euler, "Euler's method in place of RK2"},
       {"rk2", Scheme::heun, "Heun"},
       {"rk2", Scheme::stale_field, "B is not worked out again"},
       {"rk2", Scheme::stale_coulomb, "Coulomb force is not worked out again"},
       {"rk2", Scheme::from_midpoint, "whole step from the midpoint"},
       {"euler", Scheme::midpoint, "RK2 in place of Euler"},
       {"euler", Scheme::semi_implicit, "its new velocity"},
       {"euler", Scheme::in_place, "still need their old places"}}));
  const auto problem = make("n=33,steps=8,coulomb=1/16,method=" + method);
  Model model = model_of(*problem);
  CHECK(feedback_on(*problem, model.run(input_of(*problem))) == "right");
  model.scheme = scheme;
  CHECK_THAT(feedback_on(*problem, model.run(input_of(*problem))),
             says("the worst particle is number") && says(name));
}

TEST_CASE("The input, a NaN and a changed charge all fail", "[trap]") {
  const auto problem = make("n=33,steps=8");
  CHECK_THAT(feedback_on(*problem, input_of(*problem)), says("the output is the input"));
  Bodies bodies = model_of(*problem).run(input_of(*problem));
  bodies[20].v.x += 0.01;
  CHECK_THAT(feedback_on(*problem, bodies), says("number 20: its velocity"));
  bodies[7].q = 0;
  CHECK_THAT(feedback_on(*problem, bodies), says("particle 7 has the charge 0"));
  bodies[5].r.y = NAN;
  CHECK_THAT(feedback_on(*problem, bodies), says("particle 5 is at") && says("nan"));
}

TEST_CASE("With no steps, only the very input passes", "[trap]") {
  const auto problem = make("n=4,steps=0");
  Bodies bodies = input_of(*problem);
  CHECK(feedback_on(*problem, bodies) == "right");
  bodies[3].r.z = std::nextafter(static_cast<float>(bodies[3].r.z), 1.0F);
  CHECK_THAT(feedback_on(*problem, bodies), says("number 3") && says("as it came"));
}

TEST_CASE("One wrong particle among many fails, though only a sample is worked out", "[trap]") {
  const std::string method = GENERATE("euler", "rk2");
  const auto problem = make("n=5001,charges=positive,method=" + method);
  Model model = model_of(*problem);
  const Bodies right = model.run(input_of(*problem));
  CHECK(feedback_on(*problem, right) == "right");
  model.coulomb = 0;
  const Bodies unpushed = model.run(input_of(*problem));
  for (std::size_t i = 100; i < 110; ++i) {
    Bodies bodies = right;
    bodies[i] = unpushed[i];
    CHECK(problem->check(answer(bodies)));
    bodies[i] = {input_of(*problem)[i].r, right[i].v, right[i].q};
    CHECK(problem->check(answer(bodies)));
  }
}

TEST_CASE("A started folder, once solved, moves the particles in its data", "[trap]") {
  const StudentFolder folder("trap", "openmp/handout");
  REQUIRE(folder.run("make && ./trap data/three.txt out.txt Euler").status == 0);
  CHECK(error_of(bodies_in(folder.path() / "out.txt"), dataset("three.euler.txt"),
                 dataset("three.txt"))
            .size < 1e-5);
  CHECK_THAT(folder.run("./trap data/three.txt - rk4").output, says("usage"));
}

TEST_CASE("In the picture RK2 holds the particles, Euler loses them, and every control works",
          "[trap][slow]") {
  if (gpulab::testing::skips_without("chromium")) return;
  const std::string seen = StudentFolder("trap", "openmp/handout").in_browser(R"(
    const scene = $('#scene');
    const failures = [];
    const changes = async (name, act, wanted = true) => {
      const before = scene.toDataURL();
      await act();
      if ((scene.toDataURL() !== before) !== wanted) failures.push(name);
    };
    await changes('playing', () => sleep(300));
    $('#player button').click();
    await changes('pause', () => sleep(300), false);
    await changes('drag', () => scene.dispatchEvent(new PointerEvent('pointermove', {buttons: 1, movementX: 40})));
    await changes('zoom', () => scene.dispatchEvent(new WheelEvent('wheel', {deltaY: 100})));
    await changes('keys', () => scene.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowUp'})));
    await changes('trails', () => $('#trails').click());
    await changes('lines', () => $('#lines').click());
    await changes('method', () => { $('#method').value = 'euler'; $('#method').dispatchEvent(new Event('change')); });
    return `failures: ${failures}. ${$('#rk2-verdict').textContent} ${$('#euler-verdict').textContent}`;
  )");
  CHECK_THAT(seen, says("failures: . RK2: at time 20.0 the energy is 1.0") &&
                       says("256 of 256 particles are held. Euler") &&
                       says("and 0 of 256 particles"));
}

}  // namespace trap
