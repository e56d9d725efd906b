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

// "the kernel fill writes", or "host code reads".
Message access_by(const protocol::Work& work, const protocol::Actor& actor) {
  return say(
      "access",
      {{"thread", say("work", {{"name", work.name.substr(0, 120)}, {"is_kernel", work.is_kernel}})},
       {"act", act_of(actor)}});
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
    if (defect_->kind == DefectKind::stream_race) other_ = stacks.at(defect_->other_work.stack);
    // Two calls of one helper differ only in their callers.
    const bool are_two_calls =
        defect_->kind == DefectKind::stream_race || defect_->kind == DefectKind::barriers_differ;
    const auto [own, others] = std::ranges::mismatch(lines_, other_);
    if (are_two_calls && own != lines_.end() && others != other_.end()) {
      lines_.erase(lines_.begin(), own);
      other_.erase(other_.begin(), others);
    }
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
    if (buffer.space == Space::host)
      return say("buffer.host", {{"name", buffer.name}, {"place", first_place(allocated_)}});
    return say(
        "buffer",
        {{"name", buffer.name.empty() ? buffer.argument : buffer.name},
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
    const std::string cause = name_at({"unordered", "volatile", "block-scope", "read-before-atomic",
                                       "no-acquire-fence", "no-release-fence", "copy-in-flight"},
                                      defect_->cause);
    std::optional<SourceLine> loop_end;
    if (has_both_lines && same_block)
      loop_end = race_across_iterations(*files_, lines_.front(), other_.front());
    const bool lacks_barrier = cause == "unordered" || cause == "volatile";
    Message why = say("race." + cause);
    if (lacks_barrier) {
      why = say("race.unordered", {{"same_block", same_block},
                                   {"in_loop", loop_end.has_value()},
                                   {"is_volatile", cause == "volatile"}});
    }

    Finding finding{
        .code = FindingCode::race,
        .message = message(
            "race",
            {{"other", say("access", {{"thread", thread_of(other)}, {"act", act_of(other)}})},
             {"same_line", same_line},
             {"other_place", same_line ? "" : first_place(other_)},
             {"why", why}})};
    if (!lacks_barrier) {
      finding.advice = say("race." + cause + ".advice");
    } else if (loop_end) {
      finding.advice = say("race.advice-in-loop", {{"line", loop_end->line}});
    } else if (same_block) {
      finding.advice = say("race.advice-in-block", {{"same_line", same_line}});
    } else {
      finding.advice = say("race.advice-between-blocks");
    }
    return finding;
  }

  [[nodiscard]] Finding stream_race() const {
    using protocol::Queue;
    const protocol::Work& later = defect_->work;
    const protocol::Work& earlier = defect_->other_work;
    const auto is_either = [&](Queue queue) {
      return later.queue == queue || earlier.queue == queue;
    };
    const char* missing =
        is_either(Queue::host)                                                      ? "host"
        : later.queue == Queue::graph && earlier.queue == Queue::graph              ? "graph"
        : is_either(Queue::non_blocking_stream) && is_either(Queue::default_stream) ? "non-blocking"
                                                                                    : "streams";
    Finding finding{
        .code = FindingCode::race,
        .message = message("stream-race", {{"work", access_by(later, defect_->actor)},
                                           {"other", access_by(earlier, defect_->other)},
                                           {"missing", missing},
                                           {"other_place", first_place(other_)}})};
    finding.advice = say("stream-race.advice", {{"missing", missing},
                                                {"place", first_place(lines_)},
                                                {"other_place", first_place(other_)}});
    return finding;
  }

  [[nodiscard]] Finding refused_launch() const {
    const std::vector<Fact> facts{{"kernel", defect_->work.name.substr(0, 120)},
                                  {"limit", defect_->detail.substr(0, 20)},
                                  {"asked", std::to_string(defect_->offset)},
                                  {"most", std::to_string(defect_->size_bytes)}};
    return {.code = FindingCode::refused_launch,
            .message = say("refused-launch", facts),
            .advice = say("refused-launch.advice", facts)};
  }

  [[nodiscard]] Finding unwritten(const std::string& use) const {
    Finding finding{.code = FindingCode::uninitialized,
                    .message = message("unwritten", {{"use", use}})};
    if (defect_->buffer.space == Space::local)
      finding.advice = say("unwritten.advice-for-variable");
    if (defect_->buffer.space == Space::host) finding.advice = say("unwritten.advice-for-host");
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
      case DefectKind::stream_race:
        return stream_race();
      case DefectKind::refused_launch:
        return refused_launch();
      case DefectKind::outside_surface:
        return with_own_advice(FindingCode::out_of_bounds, "outside-surface",
                               {{"index", defect_->offset}});
      case DefectKind::undefined_shuffle:
        return with_own_advice(FindingCode::uninitialized, "shuffle-from-exited",
                               {{"other_place", first_place(other_)}});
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
    stacks.insert(stacks.end(), {stack, defect.buffer.allocated_at, defect.buffer.released_at,
                                 defect.other_work.stack});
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

bool is_within_block(const Defect& race) {
  return race.kind == DefectKind::race &&
         protocol::Dim::fields(race.actor.block) == protocol::Dim::fields(race.other.block);
}

std::set<protocol::Line> lines_of_race(const Defect& race) {
  std::set<protocol::Line> lines;
  for (const protocol::Actor* actor : {&race.actor, &race.other}) {
    if (!actor->lines.empty()) lines.insert(actor->lines.front());
  }
  return lines;
}

bool follows_from(const Defect& effect, const Defect& cause) {
  const bool is_undefined =
      is_among(effect.kind, DefectKind::undefined_arithmetic, DefectKind::undefined_address);
  const bool same_kernel = effect.kernel == cause.kernel;
  if (is_among(cause.kind, DefectKind::barriers_differ, DefectKind::barrier_deadlock)) {
    const bool is_stuck = effect.kind == DefectKind::budget_exhausted && effect.offset == 0;
    const bool needs_barrier =
        is_within_block(effect) && effect.cause <= protocol::RaceCause::only_volatile;
    return same_kernel &&
           ((is_undefined && effect.buffer.space == Space::shared) || is_stuck || needs_barrier);
  }
  if (is_among(cause.kind, DefectKind::undefined_arithmetic, DefectKind::undefined_address)) {
    return same_kernel && effect.kind <= DefectKind::misaligned &&
           effect.actor.lines == cause.actor.lines;
  }
  if (cause.kind == DefectKind::stream_race) return is_undefined && effect.buffer == cause.buffer;
  if (cause.kind != DefectKind::race || !same_kernel || effect.buffer != cause.buffer) return false;
  if (effect.kind != DefectKind::race) return is_undefined;
  // The advice for these two must win: no barrier cures them.
  constexpr auto in_flight = protocol::RaceCause::copy_in_flight;
  if (cause.cause == in_flight) return effect.cause != in_flight;
  return is_within_block(effect) && !is_within_block(cause) &&
         lines_of_race(effect) == lines_of_race(cause);
}

}  // namespace

Finding describe_defect(const execution::HostContext& host, const execution::Program& program,
                        const execution::DefectReport& report) {
  return findings_of(host, program, {report}).front();
}

std::optional<Finding> refused_launch_in(const execution::HostContext& host,
                                         const execution::Program& program,
                                         const execution::RunLog& log) {
  const std::optional<execution::DefectReport> report =
      log.defect_report(DefectKind::refused_launch);
  return report ? std::optional(describe_defect(host, program, *report)) : std::nullopt;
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
        one.defect.kind != DefectKind::refused_launch && std::ranges::none_of(all, is_its_cause)) {
      causes.push_back(one);
    }
  }
  return findings_of(host, program, causes);
}

}  // namespace gpulab::stages
