#include "cli/invocation.hpp"

#include <cxxopts.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iostream>
#include <mutex>

#include "classroom/own_files.hpp"
#include "classroom/term.hpp"
#include "cli/options.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/junit.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

void check_count(const Command& command, std::size_t count) {
  const std::vector<std::string> names =
      split(command.arguments.substr(0, command.arguments.find("[--")));
  const auto required = static_cast<std::size_t>(
      std::ranges::count_if(names, [](const std::string& name) { return name[0] != '['; }));
  if (count >= required && (count <= names.size() || contains(command.arguments, "..."))) return;
  throw UsageError(fmt::format("Usage: gpulab {} {}\nSee `gpulab {} --help`.", command.name,
                               command.arguments, command.name));
}

std::size_t place_among(const std::string& option, const std::string& value,
                        const std::string& choices) {
  const std::vector<std::string> all = split(choices);
  const auto found = std::ranges::find(all, replace_all(lower_case(value), "-", "_"));
  if (found == all.end()) {
    throw UsageError(fmt::format("--{} cannot be \"{}\". Use one of these: {}.", option, value,
                                 fmt::join(all, ", ")));
  }
  return static_cast<std::size_t>(found - all.begin());
}

// Found now, not after a minute of grading.
void check_writable(const std::string& option, const fs::path& file) {
  fs::path existing = fs::absolute(file);
  while (!fs::exists(existing)) existing = existing.parent_path();
  const bool is_the_file = existing == fs::absolute(file);
  if (!file.has_filename() || fs::is_directory(existing) == is_the_file ||
      ::access(existing.c_str(), W_OK) != 0) {
    throw UsageError(fmt::format("--{} cannot write the file \"{}\".", option, file.string()));
  }
}

}  // namespace

// On a terminal, one line that is rewritten. In a log, a line for each new activity.
class Invocation::Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void hide() { is_hidden_ = true; }

  void show_unless_hidden(std::string_view doing) {
    if (!is_hidden_) show(doing);
  }

  void show(std::string_view doing) {
    const std::scoped_lock lock(mutex_);
    const std::string activity(doing.substr(0, doing.find(':')));
    if (rewrites_) {
      std::cerr << fmt::format("\r\033[K{:.70}…", printable(doing)) << std::flush;
    } else if (activity != last_) {
      std::cerr << printable(activity) + "…\n";
    }
    last_ = activity;
  }

  // This line stays. A log is read only afterwards, so it does not get it.
  void announce(std::string_view news) {
    const std::scoped_lock lock(mutex_);
    if (rewrites_ && !is_hidden_) std::cerr << "\r\033[K" << printable(news) << '\n';
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    if (rewrites_ && !std::exchange(last_, {}).empty()) std::cerr << "\r\033[K" << std::flush;
  }

 private:
  std::mutex mutex_;
  bool rewrites_ = ::isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb";
  std::string last_;
  bool is_hidden_ = false;
};

Invocation::Invocation(const Command& command, std::span<char*> words)
    : style_(report::Style::for_descriptor(STDOUT_FILENO)),
      progress_(std::make_shared<Progress>()) {
  cxxopts::Options parser(fmt::format("gpulab {}", command.name),
                          fmt::format("{}.\n", command.summary));
  parser.set_width(100).custom_help(fmt::format("{} [OPTION...]", command.arguments));
  for (const Option& option : known_options()) {
    if (!takes(command, option)) continue;
    if (option.value == nullptr) {
      parser.add_options()(option.name, option.help);
    } else {
      parser.add_options()(option.name, option.help, cxxopts::value<std::string>(), option.value);
    }
  }
  parser.add_options()("h,help", "Show this");
  if (const auto rest = std::ranges::find(words, std::string_view("--"));
      rest != words.end() && contains(command.arguments, "[--")) {
    passed_on_.assign(rest + 1, words.end());
    words = {words.begin(), rest};
  }
  try {
    const cxxopts::ParseResult parsed = parser.parse(static_cast<int>(words.size()), words.data());
    for (const cxxopts::KeyValue& given : parsed.arguments()) {
      options_[given.key()].push_back(given.value());
    }
    arguments_ = parsed.unmatched();
  } catch (const cxxopts::exceptions::exception& error) {
    throw UsageError(fmt::format("{}. See `gpulab {} --help`.", error.what(), command.name));
  }
  if (options_.contains("help")) {
    help_ = parser.help();
    return;
  }
  check_count(command, arguments_.size());
  for (const char* name : {"json", "html", "junit"}) {
    if (const auto file = option(name)) check_writable(name, *file);
  }
}

std::optional<std::string> Invocation::option(const std::string& name) const {
  const auto found = options_.find(name);
  return found != options_.end() ? std::optional(found->second.back()) : std::nullopt;
}

std::vector<std::string> Invocation::values_of(const std::string& name) const {
  const auto found = options_.find(name);
  return found != options_.end() ? found->second : std::vector<std::string>{};
}

std::optional<std::uint64_t> Invocation::count(const std::string& name) const {
  const auto text = option(name);
  if (!text) return std::nullopt;
  double value = 0;
  const char* end = text->data() + text->size();
  const auto read = std::from_chars(text->data(), end, value);
  if (read.ec != std::errc{} || read.ptr != end || value < 1 || value > 1e18 ||
      value != std::floor(value)) {
    throw UsageError(fmt::format("--{} must be a whole number from 1 up.", name));
  }
  return static_cast<std::uint64_t>(value);
}

std::string Invocation::required(const std::string& name, std::string_view value) const {
  if (const auto given = option(name); given && !given->empty()) return *given;
  throw UsageError(fmt::format("Add --{} {}.", name, value));
}

std::size_t Invocation::choice(const std::string& name, course::Names choices) const {
  return place_among(name, required(name, replace_all(std::string(choices), " ", " or ")),
                     std::string(choices));
}

course::Course Invocation::course(const std::string& recorded) const {
  if (!option("course") && !recorded.empty() && !fs::is_directory(recorded)) {
    throw UsageError(fmt::format(
        "This class was graded with the course {}, which is no longer there. Add --course DIR.",
        printable(recorded)));
  }
  return {option("course").value_or(recorded.empty() ? installation_.course().string() : recorded),
          installation_};
}

std::vector<course::Assignment> Invocation::assignments(const course::Course& course) const {
  std::vector<course::Assignment> chosen;
  for (const std::string& id : arguments_.empty() ? course.assignment_ids() : arguments_) {
    chosen.push_back(course.assignment(id));
  }
  if (!arguments_.empty()) return chosen;

  const model::GradeOptions options = grading_options();
  const auto fits = [&](const std::string& name) {
    return course.fits(course.backend(name), options.backend, options.device);
  };
  std::vector<course::Assignment> fitting;
  std::ranges::copy_if(chosen, std::back_inserter(fitting), [&](const course::Assignment& lab) {
    return std::ranges::any_of(lab.backend_names(), fits);
  });
  return fitting.empty() ? chosen : fitting;  // If none fits, the command will say so.
}

bool Invocation::wants_container() const {
  return option("isolation") && choice("isolation", "bubblewrap container") == 1;
}

execution::HostContext Invocation::host(Code code, std::vector<fs::path> hidden,
                                        const fs::path& course_root) const {
  const fs::path root = course(course_root).root();
  // A term's other folders have other students' work, and the accounts.
  for (const fs::path& folder : std::vector(hidden)) {
    if (const auto term = classroom::term_around(folder)) hidden.push_back(*term);
  }
  const bool in_container = wants_container() && code != Code::none;
  execution::HostContext host = execution::open_host(
      installation_, root,
      in_container ? sandbox::container_isolation() : sandbox::Isolation::bubblewrap,
      std::move(hidden));
  if (const auto problem = code != Code::none ? host.sandbox.problem() : std::nullopt) {
    if (code == Code::others || in_container) {
      throw GraderError("gpulab does not run other people's code without its sandbox.\n" +
                        *problem);
    }
    std::cerr << "The sandbox cannot start here, so your code runs with limits only.\n";
    host = execution::open_host(installation_, root, sandbox::Isolation::limits_only);
  }
  host.jobs =
      static_cast<unsigned>(std::min<std::uint64_t>(count("jobs").value_or(host.jobs), 4096));
  host.progress = [progress = progress_](std::string_view doing) {
    progress->show_unless_hidden(doing);
  };
  host.waiting = [progress = progress_](std::string_view reason) { progress->show(reason); };
  host.found = [progress = progress_](const model::Finding& first) {
    progress->announce(report::words(model::say(
        "progress.first-finding", {{"place", first.lines.empty() ? "" : first.lines.front().text()},
                                   {"what", first.message}})));
  };
  return host;
}

model::GradeOptions Invocation::grading_options() const {
  model::GradeOptions options{.backend = option("backend"), .fault_line = option("fault")};
  if (const std::size_t device = place_among("device", option("device").value_or("auto"),
                                             "auto " + name_list<course::DeviceKind>())) {
    options.device = static_cast<course::DeviceKind>(device - 1);
  }
  if (option("only")) options.only = one_of<model::Stage>("only");
  try {
    if (const auto shape = option("case")) options.shape.emplace(*shape);
    for (const std::string& shape : values_of("after")) options.earlier.emplace_back(shape);
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("--case: {}. Write it like n=1024,keys=uniform.", error.what()));
  }
  if (!options.earlier.empty() && !options.shape) throw UsageError("--after needs --case.");
  if (const auto text = option("seed")) {
    std::uint64_t seed = 0;
    const char* end = text->data() + text->size();
    if (const auto read = std::from_chars(text->data(), end, seed);
        read.ec != std::errc{} || read.ptr != end || !options.shape) {
      throw UsageError("--seed needs a whole number, and --case.");
    }
    options.seed = plugin::Seed{seed};
  }
  return options;
}

std::string Invocation::check_command(const fs::path& folder,
                                      const std::optional<std::string>& assignment) const {
  std::string command = "gpulab check";
  if (folder != ".") {
    command += " " + shell_quote((folder.string().starts_with('-') ? "./" : "") + folder.string());
  }
  if (assignment) command += " --assignment " + shell_quote(*assignment);
  for (const char* name : {"course", "backend", "device"}) {
    if (const auto value = option(name)) {
      command += fmt::format(" --{} {}", name, shell_quote(*value));
    }
  }
  return printable(command);
}

void Invocation::print(std::string_view text) const {
  progress_->clear();
  std::cout << text << std::flush;
}

void Invocation::hide_progress() const { progress_->hide(); }

void Invocation::say_waiting(std::string_view what_for) const { progress_->show(what_for); }

classroom::ClassMarks read_finished_class_marks(const Invocation& invocation,
                                                const fs::path& folder) {
  if (!classroom::has_class_marks(folder))
    return classroom::read_class_marks(folder);  // It says why not.
  const FileLock lock = classroom::lock_class_folder(
      folder, [&](std::string_view what_for) { invocation.say_waiting(what_for); });
  return classroom::read_class_marks(folder);
}

void Invocation::deliver(const model::Result& result) const {
  // The files come first, so that a reader who closes the pipe early does not lose them.
  if (const auto file = option("json")) write_file(*file, report::to_json(result));
  if (const auto file = option("html")) write_file(*file, report::to_html(result));
  if (const auto file = option("junit")) write_file(*file, report::to_junit(result));
  print(report::to_terminal(result, style_));
}

}  // namespace gpulab::cli
