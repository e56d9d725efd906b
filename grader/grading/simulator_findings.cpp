// The words for each defect that the simulator reports.
#include <fmt/format.h>

#include <algorithm>

#include "grading/defects.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

using protocol::Defect;
using protocol::DefectKind;
using protocol::Space;

std::string text_of(const protocol::Dim& place) {
  if (place.z != 0) return fmt::format("({}, {}, {})", place.x, place.y, place.z);
  return place.y != 0 ? fmt::format("({}, {})", place.x, place.y) : std::to_string(place.x);
}

std::string text_of(const protocol::Actor& actor) {
  return fmt::format("thread {} of block {}", text_of(actor.thread), text_of(actor.block));
}

std::string word_at(std::string_view words, auto index) {
  const std::vector<std::string> all = split(words, ",");
  return all.at(std::min(static_cast<std::size_t>(index), all.size() - 1));
}

std::string verb_of(protocol::Act act) { return word_at("reads,writes,atomically updates", act); }

std::string at_line(const Lines& lines) {
  return lines.empty() ? "" : " at " + lines.front().text();
}

class Wording {
 public:
  Wording(const execution::Program& program, const execution::DefectReport& defect_report,
          const std::map<protocol::Stack, Lines>& stacks)
      : defect_(&defect_report.defect),
        allocated_(stacks.at(defect_->buffer.allocated_at)),
        released_(stacks.at(defect_->buffer.released_at)),
        other_(execution::lines_in_kernel(program, defect_->other.lines)),
        lines_(execution::lines_in_kernel(program, defect_->actor.lines)) {
    // A library's kernel has no line of the student's but the one that launched it.
    if (lines_.empty()) lines_ = stacks.at(defect_report.stack);
  }

  [[nodiscard]] Finding finding() const {
    Finding finding = in_words();
    finding.stage = Stage::safety;
    finding.lines = lines_;
    if (!other_.empty()) finding.other = other_.front();
    if (!on_host()) {
      finding.message = fmt::format("In {}, {}", defect_->kernel.substr(0, 120), finding.message);
      finding.thread = {printable(defect_->kernel), defect_->actor.block, defect_->actor.thread};
    }
    finding.message = printable(finding.message);
    if (defect_->buffer.space != Space::none) finding.allocation = printable(buffer());
    if (finding.advice.empty()) finding.advice = safety_advice(finding.code);
    return finding;
  }

 private:
  [[nodiscard]] bool on_host() const { return defect_->kernel.empty(); }

  [[nodiscard]] std::string buffer() const {
    const protocol::Buffer& buffer = defect_->buffer;
    if (buffer.space == Space::none) return "memory";
    if (buffer.space == Space::local) return "a local variable";
    const std::string space =
        word_at("no,global,managed,pinned,heap,constant,shared", buffer.space);
    if (!buffer.name.empty()) {
      return fmt::format("`{}` ({} of {} memory)", buffer.name, counted(buffer.size_bytes, "byte"),
                         space);
    }
    return fmt::format("the {} of {} memory allocated{}", counted(buffer.size_bytes, "byte"), space,
                       buffer.space == Space::heap ? " by a kernel" : at_line(allocated_));
  }

  // "element 12 of", where the access looks like one to an array.
  [[nodiscard]] std::string spot() const {
    const auto size =
        static_cast<std::int64_t>(on_host() ? 0 : std::min<std::uint64_t>(defect_->size_bytes, 64));
    const bool is_element = size > 1 && defect_->offset % size == 0;
    return is_element
               ? fmt::format("the {}-byte element {} of {}", size, defect_->offset / size, buffer())
               : fmt::format("byte {} of {}", defect_->offset, buffer());
  }

  // "thread 3 of block 0 reads"
  [[nodiscard]] std::string doer() const {
    if (!on_host()) return text_of(defect_->actor) + " " + verb_of(defect_->actor.act);
    return defect_->detail.empty() ? "Host code touches" : defect_->detail + " is given";
  }

  [[nodiscard]] std::string out_of_bounds() const {
    if (defect_->buffer.space == Space::local) return doer() + " outside a local array.";
    if (on_host() && defect_->size_bytes != 0) {
      return fmt::format("{} {} from {}, which do not fit in it.", doer(),
                         counted(defect_->size_bytes, "byte"), spot());
    }
    const std::int64_t past =
        defect_->offset - static_cast<std::int64_t>(defect_->buffer.size_bytes);
    return fmt::format("{} {}, which is {}.", doer(), spot(),
                       defect_->offset < 0 ? "before its start"
                       : past <= 0         ? "just past its end"
                                           : "past its end");
  }

  [[nodiscard]] Finding wild_pointer() const {
    const auto address = static_cast<std::uint64_t>(defect_->offset);
    const bool is_null = address < (1U << 20U);
    return {.code = "out-of-bounds",
            .message = fmt::format("{} address {:#x}, {}.", doer(), address,
                                   is_null ? "from a null pointer" : "which is near no allocation"),
            .advice =
                "Check that the pointer was allocated and passed on, and that the index is neither "
                "huge nor undefined."};
  }

  [[nodiscard]] Finding race() const {
    const protocol::Actor& first = defect_->other;
    const protocol::Actor& second = defect_->actor;
    const bool same_block =
        protocol::Dim::fields(first.block) == protocol::Dim::fields(second.block);
    Finding finding{
        .code = "race",
        .message = fmt::format("{} {}, and {} {} it{}. Nothing orders the two.", doer(), spot(),
                               text_of(first), verb_of(first.act),
                               other_.empty() || lines_.empty() || other_.front() != lines_.front()
                                   ? at_line(other_)
                                   : " on the same line")};
    finding.advice =
        same_block ? "Put __syncthreads() between the two, or __syncwarp() if both are in one "
                     "warp: its threads do not run in step. Or make both atomic, or give each "
                     "thread a place of its own."
                   : "No barrier orders different blocks. Make both atomic, or split the work into "
                     "two launches, or signal with __threadfence() and then an atomic.";
    return finding;
  }

  [[nodiscard]] Finding undefined(std::string_view use) const {
    const bool is_variable = defect_->buffer.space == Space::local;
    return {
        .code = "uninitialized",
        .message = fmt::format("{} {} a value that was never written. It comes from {}.",
                               text_of(defect_->actor), use, buffer()),
        .advice = is_variable
                      ? "Give the variable a value where you declare it: it does not start at 0."
                      : ""};
  }

  [[nodiscard]] Finding barrier(const std::string& what_the_other_does) const {
    return {.code = "barrier-divergence",
            .message =
                fmt::format("{} waits here, while thread {} {}{}.", text_of(defect_->actor),
                            text_of(defect_->other.thread), what_the_other_does, at_line(other_))};
  }

  [[nodiscard]] Finding endless() const {
    if (defect_->offset == 0) {
      return {.code = "timeout",
              .message = "every thread of a block waits for another, for ever.",
              .advice = safety_advice("barrier-divergence")};
    }
    return {.code = "timeout",
            .message = fmt::format("{} was still running after {:.3g} warp instructions.",
                                   text_of(defect_->actor), static_cast<double>(defect_->offset)),
            .advice =
                "Look for a loop whose condition never turns false, or a thread that waits for one "
                "that never comes."};
  }

  [[nodiscard]] Finding in_words() const {
    switch (defect_->kind) {
      case DefectKind::out_of_bounds:
        return {.code = "out-of-bounds", .message = out_of_bounds()};
      case DefectKind::wild_pointer:
        return wild_pointer();
      case DefectKind::misaligned:
        return {.code = "misaligned",
                .message = fmt::format("{} {} bytes at {}, which is not a multiple of {}.", doer(),
                                       defect_->size_bytes, spot(), defect_->size_bytes)};
      case DefectKind::use_after_free:
        return {.code = "use-after-free",
                .message = fmt::format("{} {}, which was freed{}.", doer(), buffer(),
                                       released_.empty() ? " before" : at_line(released_))};
      case DefectKind::host_pointer_on_device:
        return {
            .code = "host-pointer",
            .message = doer() + (on_host() ? " a host pointer where it needs a device pointer."
                                           : " through a pointer to host memory."),
            .advice = on_host()
                          ? "Check the order of the arguments, and the direction of a copy."
                          : "A kernel cannot see the host's arrays. Copy the data into memory from "
                            "cudaMalloc, and pass that. A struct's pointers need the same."};
      case DefectKind::device_pointer_on_host:
        return {.code = "host-pointer",
                .message = fmt::format("{} {}, which only the device can see.", doer(), spot()),
                .advice = "Copy it to or from the host with cudaMemcpy."};
      case DefectKind::race:
        return race();
      case DefectKind::undefined_arithmetic:
        return undefined("computes with");
      case DefectKind::undefined_branch:
        return undefined("branches on");
      case DefectKind::undefined_address:
        return undefined("makes an address from");
      case DefectKind::undefined_copied:
        return {
            .code = "uninitialized",
            .message = fmt::format("{} brings back {} that nothing had written, from {}.",
                                   defect_->detail, counted(defect_->size_bytes, "byte"), spot()),
            .advice =
                "Check that the grid covers every element, and that no thread leaves before it has "
                "written its own."};
      case DefectKind::barriers_differ:
        return barrier("waits at another barrier");
      case DefectKind::barrier_skipped:
        return barrier("leaves this barrier out, and goes on to store");
      case DefectKind::barrier_deadlock:
        return barrier("can never come, since it waits");
      case DefectKind::failed_assertion:
        return {.code = "crash",
                .message = fmt::format("the assertion `{}` fails in {}.", defect_->detail,
                                       text_of(defect_->actor)),
                .advice = "Work out what that thread's indices are."};
      case DefectKind::trap:
        return {.code = "crash",
                .message = text_of(defect_->actor) + " stops the kernel with a trap.",
                .advice =
                    "Libraries do that when they are misused, as when grid.sync() is called in a "
                    "launch that is not cooperative."};
      case DefectKind::stack_overflow:
        return {.code = "crash",
                .message = text_of(defect_->actor) + " runs out of stack.",
                .advice = "Look for recursion that does not end."};
      case DefectKind::budget_exhausted:
        return endless();
      default:
        return {.code = "unsupported",
                .effect = Effect::needs_review,
                .message =
                    fmt::format("{} simulator does not have {}. That is no fault of the program.",
                                on_host() ? "The" : "the", defect_->detail.substr(0, 200)),
                .advice =
                    "Run it on a GPU, or do without that. docs/simulator.md lists what the "
                    "simulator has."};
    }
  }

  const Defect* defect_;
  Lines allocated_;
  Lines released_;
  Lines other_;
  Lines lines_;
};

std::vector<Finding> findings_of(const execution::HostContext& host,
                                 const execution::Program& program,
                                 const std::vector<execution::DefectReport>& defect_reports) {
  if (defect_reports.empty()) return {};
  std::vector<protocol::Stack> stacks;
  for (const execution::DefectReport& one : defect_reports) {
    stacks.insert(stacks.end(),
                  {one.stack, one.defect.buffer.allocated_at, one.defect.buffer.released_at});
  }
  const auto lines = execution::lines_of_stacks(host, program, stacks);
  std::vector<Finding> findings;
  findings.reserve(defect_reports.size());
  for (const execution::DefectReport& one : defect_reports) {
    findings.push_back(Wording(program, one, lines).finding());
  }
  return findings;
}

bool is_among(DefectKind kind, DefectKind first, DefectKind last) {
  return kind >= first && kind <= last;
}

bool follows_from(const Defect& effect, const Defect& cause) {
  const bool is_undefined =
      is_among(effect.kind, DefectKind::undefined_arithmetic, DefectKind::undefined_address);
  const bool same_kernel = effect.kernel == cause.kernel;
  if (is_among(cause.kind, DefectKind::barriers_differ, DefectKind::barrier_deadlock)) {
    const bool is_stuck = effect.kind == DefectKind::budget_exhausted && effect.offset == 0;
    return same_kernel && (is_undefined || is_stuck || effect.kind == DefectKind::race);
  }
  if (is_among(cause.kind, DefectKind::undefined_arithmetic, DefectKind::undefined_address)) {
    return same_kernel && effect.kind <= DefectKind::misaligned &&
           effect.actor.lines == cause.actor.lines;
  }
  return cause.kind == DefectKind::race && is_undefined && same_kernel &&
         effect.buffer == cause.buffer;
}

}  // namespace

Finding describe_defect(const execution::HostContext& host, const execution::Program& program,
                        const execution::DefectReport& defect_report) {
  return findings_of(host, program, {defect_report}).front();
}

std::vector<Finding> simulator_findings(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const execution::RunLog& log) {
  constexpr std::size_t most_reports = 1000;
  std::vector<execution::DefectReport> all = log.defect_reports();
  all.resize(std::min(all.size(), most_reports));
  std::vector<execution::DefectReport> causes;
  for (const execution::DefectReport& one : all) {
    const DefectKind kind = one.defect.kind;
    if (kind != DefectKind::undefined_copied && kind != DefectKind::too_large_to_check &&
        std::ranges::none_of(all, [&](const execution::DefectReport& other) {
          return follows_from(one.defect, other.defect);
        })) {
      causes.push_back(one);
    }
  }
  return findings_of(host, program, causes);
}

}  // namespace gpulab::grading
