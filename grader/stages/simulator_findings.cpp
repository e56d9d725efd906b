// Turns each defect that the simulator reports into a finding.
#include <fmt/format.h>

#include "stages/checkers.hpp"
#include "stages/source_hints.hpp"
#include "support/display.hpp"

namespace gpulab::stages {
namespace {

using protocol::Defect;
using protocol::DefectKind;
using protocol::Space;

std::string coordinates(const protocol::Dim& place) {
  if (place.z != 0) return fmt::format("({}, {}, {})", place.x, place.y, place.z);
  return place.y != 0 ? fmt::format("({}, {})", place.x, place.y) : std::to_string(place.x);
}

Message thread_of(const protocol::Actor& actor) {
  return say("thread",
             {{"thread", coordinates(actor.thread)}, {"block", coordinates(actor.block)}});
}

// The value comes from the student's process, so it may be out of range.
std::string name_at(std::initializer_list<const char*> names, auto value) {
  return *(names.begin() + std::min(static_cast<std::size_t>(value), names.size() - 1));
}

std::string act_of(const protocol::Actor& actor) {
  return name_at({"read", "write", "update"}, actor.act);
}

class DefectDescriber {
 public:
  DefectDescriber(const execution::Program& program, const execution::DefectReport& report,
                  const std::map<protocol::Stack, Lines>& stacks)
      : files_(&program.files),
        defect_(&report.defect),
        allocated_(stacks.at(defect_->buffer.allocated_at)),
        released_(stacks.at(defect_->buffer.released_at)),
        other_(execution::lines_in_kernel(program, defect_->other.lines)),
        lines_(execution::lines_in_kernel(program, defect_->actor.lines)) {
    // In a library's kernel, the student's only line is the one that launched the kernel.
    if (lines_.empty()) lines_ = stacks.at(report.stack);
  }

  [[nodiscard]] Finding finding() const {
    Finding finding = describe();
    finding.stage = Stage::safety;
    finding.lines = lines_;
    if (!other_.empty()) finding.other = other_.front();
    if (!on_host()) {
      finding.message =
          say("in-kernel", {{"kernel", defect_->kernel.substr(0, 120)}, {"what", finding.message}});
      finding.thread = {printable(defect_->kernel), defect_->actor.block, defect_->actor.thread};
    }
    if (defect_->buffer.space != Space::none) finding.allocation = buffer();
    if (finding.advice.empty()) finding.advice = general_advice(finding.code);
    return finding;
  }

 private:
  [[nodiscard]] bool on_host() const { return defect_->kernel.empty(); }

  [[nodiscard]] Message buffer() const {
    const protocol::Buffer& buffer = defect_->buffer;
    if (buffer.space == Space::none) return say("buffer.unknown");
    if (buffer.space == Space::local) return say("buffer.local");
    return say(
        "buffer",
        {{"name", buffer.name},
         {"size", buffer.size_bytes},
         {"place", first_place(allocated_)},
         {"space", name_at({"no", "global", "managed", "pinned", "heap", "constant", "shared"},
                           buffer.space)}});
  }

  // An element's index, if the access looks like one to an array. Otherwise a byte's.
  [[nodiscard]] Message position() const {
    const auto size =
        static_cast<std::int64_t>(on_host() ? 0 : std::min<std::uint64_t>(defect_->size_bytes, 64));
    if (size > 1 && defect_->offset % size == 0)
      return say("position.element",
                 {{"index", defect_->offset / size}, {"size", size}, {"buffer", buffer()}});
    return say("position.byte", {{"index", defect_->offset}, {"buffer", buffer()}});
  }

  // "thread 3 of block 0 reads", or "cudaMemcpy is given".
  [[nodiscard]] Message access() const {
    if (on_host()) return say("access.host", {{"call", defect_->detail}});
    return say("access", {{"thread", thread_of(defect_->actor)}, {"act", act_of(defect_->actor)}});
  }

  // Every message about a defect may use these facts, besides its own.
  [[nodiscard]] Message message(const std::string& key, std::vector<Fact> facts = {}) const {
    facts.insert(facts.end(), {{"access", access()},
                               {"position", position()},
                               {"buffer", buffer()},
                               {"thread", thread_of(defect_->actor)},
                               {"size", defect_->size_bytes},
                               {"detail", defect_->detail.substr(0, 200)},
                               {"on_host", on_host()}});
    return say(key, std::move(facts));
  }

  // The advice for the message KEY is the message KEY.advice.
  [[nodiscard]] Finding with_own_advice(FindingCode code, const std::string& key,
                                        std::vector<Fact> facts = {}) const {
    return {.code = code,
            .message = message(key, std::move(facts)),
            .advice = say(key + ".advice", {{"on_host", on_host()}})};
  }

  [[nodiscard]] Message out_of_bounds() const {
    if (defect_->buffer.space == Space::local) return message("bounds.local");
    if (on_host() && defect_->size_bytes != 0) return message("bounds.copy");
    const std::int64_t past_end =
        defect_->offset - static_cast<std::int64_t>(defect_->buffer.size_bytes);
    return message("bounds", {{"side", defect_->offset < 0 ? "before"
                                       : past_end <= 0     ? "at-end"
                                                           : "after"}});
  }

  [[nodiscard]] Finding race() const {
    const protocol::Actor& other = defect_->other;
    const bool has_both_lines = !lines_.empty() && !other_.empty();
    const bool same_line = has_both_lines && other_.front() == lines_.front();
    const bool same_block =
        protocol::Dim::fields(other.block) == protocol::Dim::fields(defect_->actor.block);
    std::optional<SourceLine> loop_end;
    if (has_both_lines && same_block)
      loop_end = race_across_iterations(*files_, lines_.front(), other_.front());

    Finding finding{
        .code = FindingCode::race,
        .message = message(
            "race",
            {{"other", say("access", {{"thread", thread_of(other)}, {"act", act_of(other)}})},
             {"same_line", same_line},
             {"other_place", same_line ? "" : first_place(other_)},
             {"same_block", same_block},
             {"in_loop", loop_end.has_value()}})};
    if (loop_end) {
      finding.advice = say("race.advice-in-loop", {{"line", loop_end->line}});
    } else if (same_block) {
      finding.advice = say("race.advice-in-block", {{"same_line", same_line}});
    } else {
      finding.advice = say("race.advice-between-blocks");
    }
    return finding;
  }

  [[nodiscard]] Finding unwritten(const std::string& use) const {
    Finding finding{.code = FindingCode::uninitialized,
                    .message = message("unwritten", {{"use", use}})};
    if (defect_->buffer.space == Space::local)
      finding.advice = say("unwritten.advice-for-variable");
    if (defect_->buffer.space == Space::shared) {
      const auto early =
          lines_.empty() ? std::nullopt : return_before_barrier(*files_, lines_.front());
      finding.advice = early ? say("unwritten.advice-after-return", {{"line", early->line}})
                             : say("unwritten.advice-for-shared");
    }
    return finding;
  }

  [[nodiscard]] Finding barrier(const std::string& what_the_other_does) const {
    return {.code = FindingCode::barrier_divergence,
            .message = message("barrier", {{"other", coordinates(defect_->other.thread)},
                                           {"does", what_the_other_does},
                                           {"other_place", first_place(other_)}})};
  }

  [[nodiscard]] Finding endless() const {
    if (defect_->offset != 0)
      return with_own_advice(FindingCode::timeout, "endless", {{"instructions", defect_->offset}});
    return {.code = FindingCode::timeout,
            .message = message("deadlock"),
            .advice = general_advice(FindingCode::barrier_divergence)};
  }

  [[nodiscard]] Finding describe() const {
    const auto address = static_cast<std::uint64_t>(defect_->offset);
    switch (defect_->kind) {
      case DefectKind::out_of_bounds:
        return {.code = FindingCode::out_of_bounds, .message = out_of_bounds()};
      case DefectKind::wild_pointer:
        return with_own_advice(
            FindingCode::out_of_bounds, "wild-pointer",
            {{"address", fmt::format("{:#x}", address)}, {"is_null", address < (1U << 20U)}});
      case DefectKind::misaligned:
        return {.code = FindingCode::misaligned, .message = message("misaligned")};
      case DefectKind::use_after_free:
        return {.code = FindingCode::use_after_free,
                .message = message("use-after-free", {{"place", first_place(released_)}})};
      case DefectKind::host_pointer_on_device:
        return with_own_advice(FindingCode::host_pointer, "host-pointer");
      case DefectKind::device_pointer_on_host:
        return with_own_advice(FindingCode::host_pointer, "device-pointer");
      case DefectKind::race:
        return race();
      case DefectKind::undefined_arithmetic:
        return unwritten("arithmetic");
      case DefectKind::undefined_branch:
        return unwritten("branch");
      case DefectKind::undefined_address:
        return unwritten("address");
      case DefectKind::undefined_copied:
        return with_own_advice(FindingCode::uninitialized, "unwritten-output");
      case DefectKind::barriers_differ:
        return barrier("waits-at-another");
      case DefectKind::barrier_skipped:
        return barrier("skips");
      case DefectKind::barrier_deadlock:
        return barrier("waits-for-ever");
      case DefectKind::failed_assertion:
        return with_own_advice(FindingCode::crash, "assertion");
      case DefectKind::trap:
        return with_own_advice(FindingCode::crash, "trap");
      case DefectKind::stack_overflow:
        return with_own_advice(FindingCode::crash, "stack-overflow");
      case DefectKind::budget_exhausted:
        return endless();
      default:
        return {.code = FindingCode::unsupported,
                .effect = Effect::needs_review,
                .message = message("unsupported")};
    }
  }

  const FileSet* files_;
  const Defect* defect_;
  Lines allocated_;
  Lines released_;
  Lines other_;
  Lines lines_;
};

std::vector<Finding> findings_of(const execution::HostContext& host,
                                 const execution::Program& program,
                                 const std::vector<execution::DefectReport>& reports) {
  if (reports.empty()) return {};
  std::vector<protocol::Stack> stacks;
  for (const auto& [defect, stack] : reports)
    stacks.insert(stacks.end(), {stack, defect.buffer.allocated_at, defect.buffer.released_at});
  const auto lines = execution::lines_of_stacks(host, program, stacks);
  std::vector<Finding> findings;
  findings.reserve(reports.size());
  for (const execution::DefectReport& report : reports)
    findings.push_back(DefectDescriber(program, report, lines).finding());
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
                        const execution::DefectReport& report) {
  return findings_of(host, program, {report}).front();
}

std::vector<Finding> simulator_findings(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const execution::RunLog& log) {
  constexpr std::size_t most_reports = 1000;
  std::vector<execution::DefectReport> all = log.defect_reports();
  all.resize(std::min(all.size(), most_reports));
  std::vector<execution::DefectReport> causes;
  for (const execution::DefectReport& one : all) {
    const auto is_its_cause = [&](const execution::DefectReport& other) {
      return follows_from(one.defect, other.defect);
    };
    if (one.defect.kind != DefectKind::undefined_copied &&
        one.defect.kind != DefectKind::too_large_to_check &&
        std::ranges::none_of(all, is_its_cause)) {
      causes.push_back(one);
    }
  }
  return findings_of(host, program, causes);
}

}  // namespace gpulab::stages
