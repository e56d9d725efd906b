// Moves a text file of particles, "x y z charge vx vy vz" on each row, with your simulate_trap:
//
//   ./trap [INPUT [OUTPUT [METHOD [STEPS [COULOMB [DT [STRENGTH OFFSET SOFTENING]]]]]]]
//
// Unless given, those are rk2, 8, 0.25 and 1/64; the poles are at 1 and -1 with the strength 8, and
// the softening is 1/16. With no OUTPUT, or "-", it prints. The grader does not use this file.
#include <chrono>
#include <iomanip>
#include <sstream>

#include "lab_files.hpp"
#include "trap.hpp"

namespace {

TrapParams params_from(const lab::Words& arguments) {
  TrapParams params{0.25F, 8, 1, 1.0F / 16, 1.0F / 64, 8, Method::rk2};
  const std::size_t count = arguments.size();
  const lab::Words method = lab::cells_of(count > 2 ? arguments[2] : "rk2");
  if (method == lab::Words{"euler"}) params.method = Method::euler;
  if ((count > 6 && count != 9) || (params.method == Method::rk2 && method != lab::Words{"rk2"})) {
    throw std::runtime_error(
        "usage: trap [INPUT [OUTPUT [euler|rk2 [STEPS [COULOMB [DT [STRENGTH OFFSET "
        "SOFTENING]]]]]]]");
  }
  if (count > 3) params.steps = lab::to_number<std::uint32_t>(arguments[3], "STEPS");
  if (count > 4) params.coulomb = lab::to_number<float>(arguments[4], "COULOMB");
  if (count > 5) params.dt = lab::to_number<float>(arguments[5], "DT");
  if (count > 6) {
    params.pole_strength = lab::to_number<float>(arguments[6], "STRENGTH");
    params.pole_offset = lab::to_number<float>(arguments[7], "OFFSET");
    params.softening = lab::to_number<float>(arguments[8], "SOFTENING");
  }
  return params;
}

void run(const lab::Words& arguments) {
  const TrapParams params = params_from(arguments);
  std::vector<Particle> input;
  for (const lab::Row& row : lab::read_rows(arguments.empty() ? "data/three.txt" : arguments[0],
                                            {"x", "y", "z", "charge", "vx", "vy", "vz"})) {
    input.push_back({row.at<float>(0), row.at<float>(1), row.at<float>(2), row.at<float>(3),
                     row.at<float>(4), row.at<float>(5), row.at<float>(6), 0});
  }

  if (setup() != 0) throw std::runtime_error("setup() failed");
  std::vector<Particle> output(input.size());
  const auto start = std::chrono::steady_clock::now();
  const int status =
      simulate_trap(input.data(), output.data(), static_cast<std::uint32_t>(input.size()), params);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  teardown();
  if (status != 0) throw std::runtime_error("simulate_trap() failed");

  std::ostringstream text;
  text << "# x y z charge vx vy vz\n" << std::fixed << std::setprecision(7);
  for (const Particle& p : output) {
    text << p.x << ' ' << p.y << ' ' << p.z << ' ' << p.charge << ' ' << p.vx << ' ' << p.vy << ' '
         << p.vz << '\n';
  }
  lab::write_text(arguments.size() > 1 ? arguments[1] : "-", text.str());
  std::cerr << params.steps << " steps of " << input.size() << " particles in " << taken.count()
            << " ms\n";
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
