// What an assignment's plug-in implements: making problems, and judging answers to them.
//
// The plug-in is compiled on demand and loaded into the grader, outside the sandbox. It defines
// gpulab_make_problem, which may be called on several threads at once.
#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "protocol/arrays.hpp"
#include "protocol/profile.hpp"

namespace gpulab::plugin {

using protocol::Array;
using protocol::Arrays;

enum class Seed : std::uint64_t {};

// A case's shape, such as n=1024,keys=uniform, and the manifest's tolerances.
//
// For a shape that makes no sense, throw std::invalid_argument, as these getters do. The grader
// adds the place in the manifest. It also rejects a shape with a name that nobody asked for.
class Parameters {
 public:
  Parameters(std::map<std::string, std::string> shape, std::map<std::string, double> tolerances)
      : shape_(std::move(shape)), tolerances_(std::move(tolerances)) {}

  std::string text(const std::string& name, const std::optional<std::string>& otherwise = {}) {
    asked_.insert(name);
    if (const auto found = shape_.find(name); found != shape_.end()) return found->second;
    if (otherwise) return *otherwise;
    throw std::invalid_argument("it has no " + name + ": add " + name + "=VALUE");
  }

  template <typename Number>
  Number number(const std::string& name, std::optional<Number> otherwise = {}) {
    if (otherwise && !shape_.contains(name)) return *otherwise;
    const std::string digits = text(name);
    const char* end = digits.data() + digits.size();
    Number value{};
    if (const auto read = std::from_chars(digits.data(), end, value);
        read.ec != std::errc{} || read.ptr != end) {
      throw std::invalid_argument(name + " cannot be " + digits +
                                  ": write a plain number in its range");
    }
    return value;
  }

  [[nodiscard]] double tolerance(const std::string& name) const {
    if (const auto found = tolerances_.find(name); found != tolerances_.end()) return found->second;
    throw std::invalid_argument("it needs <tolerance name=\"" + name +
                                R"(" value="…"/> in the manifest)");
  }

  [[nodiscard]] std::optional<std::string> name_never_asked_for() const {
    for (const auto& [name, value] : shape_) {
      if (!asked_.contains(name)) return name;
    }
    return std::nullopt;
  }

 private:
  std::map<std::string, std::string> shape_;
  std::map<std::string, double> tolerances_;
  std::set<std::string> asked_;
};

// What more can be said about a wrong answer.
struct Diagnosis {
  std::string cause;  // Wrong answers with one non-empty cause are reported as one.
  std::string message;
  std::string advice;
};

// How a solution breaks a <require> of the manifest.
struct Objection {
  protocol::Line line;  // Number 0 for none.
  std::string message;
  std::string advice;
};

// The least that a GPU has to do, even with the best known method. Instructions are counted for
// each thread.
struct Demand {
  double float_instructions = 0;
  double integer_instructions = 0;
  double bytes = 0;  // To or from the GPU's memory.
};

// What a call gets done, for the rates in reports.
struct Work {
  double count = 0;
  std::string unit;  // In the plural: "steps".
  double flops = 0;  // In single precision; 0 if they are not the point.
  Demand least;      // For the limit in `gpulab bench`.
};

// One case as text files, for a student to debug with.
struct CaseText {
  std::map<std::string, std::string> files;  // The input, and anything else that helps, by name.
  // The arguments that make the lab's main.cpp read those files. "{dir}" stands for their folder.
  std::string arguments;
  std::string expected;  // A right output, in the form that main.cpp prints.
  std::string actual;    // The solution's own output, in the same form.
};

class Problem;

// Runs the submission on another problem. Nothing if it crashes or reports a failure.
using Rerun = std::function<std::optional<Arrays>(const Problem&)>;

class Problem {
 public:
  Problem() = default;
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  // Nothing if the outputs are right; else one sentence on where they first go wrong.
  // In a timing run several programs' outputs are checked in turn, so keep what you work out.
  virtual std::optional<std::string> check(const Arrays& outputs) = 0;

  // Called with outputs that check() rejected, and only for public seeds.
  virtual Diagnosis diagnose(const Arrays& /*outputs*/, const Rerun& /*rerun*/) { return {}; }

  // For a <require> in the manifest: judges what the simulator counted in a call on this problem.
  virtual std::optional<Objection> review(const std::string& /*code*/,
                                          const protocol::Profile& /*counted*/) {
    return std::nullopt;
  }

  // For `gpulab view`: the arrays that the manifest's <picture> draws. The outputs may be wrong.
  virtual Arrays picture(const Arrays& outputs, const Rerun& /*rerun*/) { return outputs; }

  // For `gpulab check --save`. `outputs` is null if the solution gave none. If a plug-in does not
  // define this, gpulab saves the arrays as they are.
  virtual std::optional<CaseText> as_text(const Arrays* /*outputs*/) { return std::nullopt; }

  // How large a problem it is, where the grader must pick among cases. Where the arrays say little
  // of the work, give the bytes of arrays that would take as long to sort.
  [[nodiscard]] virtual std::size_t weight() const { return total_bytes(); }

  [[nodiscard]] std::size_t total_bytes() const {
    std::size_t total = 0;
    for (const auto& [name, array] : inputs) total += array.bytes().size();
    for (const auto& [name, size_bytes] : output_bytes) total += size_bytes;
    return total;
  }

  Arrays inputs;
  std::map<std::string, std::size_t> output_bytes;
  Work work;
};

using MakeProblem = void(Parameters&, Seed, std::unique_ptr<Problem>&);

}  // namespace gpulab::plugin

// Sets `problem`. The same parameters and seed must give the same problem on every machine.
extern "C" void gpulab_make_problem(gpulab::plugin::Parameters& parameters,
                                    gpulab::plugin::Seed seed,
                                    std::unique_ptr<gpulab::plugin::Problem>& problem);
