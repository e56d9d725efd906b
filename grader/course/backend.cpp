#include "course/backend.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace gpulab::course {
namespace {

void read_architectures(const Element& build, Backend& backend) {
  const auto named = [](const Element& element, const char* attribute) {
    const std::optional<std::string> architecture = architecture_named(element.text(attribute));
    if (!architecture) element.reject("the architecture is not understood", "write it like sm_80");
    return architecture.value_or("");
  };
  if (build.has("architecture")) backend.architecture = named(build, "architecture");
  for (const Element& least : build.all("debug-architecture")) {
    for (const std::string& header : split(least.allow("name headers").text("headers"))) {
      backend.debug_architectures[header] = named(least, "name");
    }
  }
}

void read_hints(const Element& build, Backend& backend) {
  for (const Element& hints : build.all("hints")) {
    const Element list =
        Element::load(hints.allow("file").existing(backend.folder, hints.text("file")), "hints");
    for (const Element& hint : list.allow("", "hint").all("hint")) {
      backend.hints.push_back({split(hint.allow("match labs-only", "#text").text("match"), "|"),
                               hint.content(), hint.flag("labs-only")});
    }
  }
}

void read_build(const Element& build, Backend& backend) {
  build.allow("compiler keep-name search sources hooks packages architecture fix",
              "home flags quick debug-architecture link make dialect hints");
  backend.compiler = {build.text("compiler"), split(build.text("search", "")), build.text("fix")};
  if (const auto home = build.at_most_one("home")) {
    backend.compiler.home_arguments = split(home->allow("arguments after").text("arguments"));
    backend.compiler.home_marker = home->text("after");
  }
  backend.compiler.keeps_name = build.flag("keep-name");
  backend.packages = build.text("packages", "");
  if (const auto make = build.at_most_one("make")) {
    make->allow("c-compiler flags drop drop-with-value");
    backend.make = {make->text("c-compiler", ""), make->text("flags", ""), make->text("drop", ""),
                    make->text("drop-with-value", "")};
  }
  backend.source_extensions = split(build.text("sources"));
  if (const auto dialect = build.at_most_one("dialect")) {
    backend.dialect = {dialect->allow("compiler extension header as").text("compiler"),
                       dialect->text("extension"), dialect->text("header"), dialect->text("as")};
  }
  if (build.has("hooks")) backend.hooks = build.existing(backend.folder, build.text("hooks"));
  for (const Element& flags : build.all("flags")) {
    const std::array lists{&backend.flags, &backend.several_sources_flags, &backend.optimised_flags,
                           &backend.debug_flags, &backend.race_flags};
    *lists.at(flags.allow("when", "#text")
                  .choice("when", "always several-sources optimised debug races", "always")) +=
        " " + flags.content();
  }
  if (const auto quick = build.at_most_one("quick")) {
    backend.quick = {split(quick->allow("drop unless-words", "#text").text("drop")),
                     split(quick->content()), split(quick->text("unless-words", ""))};
  }
  for (const Element& link : build.all("link")) {
    if (!link.allow("headers", "#text").has("headers")) backend.link_flags += " " + link.content();
    for (const std::string& header : split(link.text("headers", ""))) {
      backend.libraries[header] = link.content();
    }
  }
  read_architectures(build, backend);
  read_hints(build, backend);
}

Backend::Variable read_variable(const Element& element) {
  element.allow("name value when device");
  Backend::Variable variable{.name = element.text("name"),
                             .when = static_cast<Backend::Variable::When>(
                                 element.choice("when", "always timed untimed", "always"))};
  if (element.has("value")) variable.value = element.text("value");
  if (element.has("device")) {
    variable.device = element.one_of<DeviceKind>("device");
  }
  return variable;
}

Backend::Device read_device(const Element& element) {
  element.allow("kind provisional flags fix select", "unoptimised");
  Backend::Device device{element.one_of<DeviceKind>("kind"), element.flag("provisional"),
                         element.text("flags", ""), element.text("fix", ""),
                         element.text("select", "")};
  for (const Element& variable : element.all("unoptimised"))
    device.unoptimised[variable.allow("variable value").text("variable")] = variable.text("value");
  return device;
}

void read_run(const Element& run, Backend& backend) {
  run.allow("probe warm-up-seconds oclgrind sockets device-arrays traces-late",
            "device mount device-nodes variable");
  backend.probe = run.existing(backend.folder, run.text("probe"));
  backend.warm_up_seconds = run.number("warm-up-seconds", {0, 600}, 0);

  backend.traces_late = run.flag("traces-late");
  backend.uses_sockets = run.flag("sockets");
  backend.has_device_arrays = run.flag("device-arrays");
  for (const Element& device : run.all("device")) backend.devices.push_back(read_device(device));
  if (backend.devices.empty()) {
    run.reject("<run> has no <device>", R"(add <device kind="cpu"/> or <device kind="gpu"/>)");
  }
  if (backend.runs_on(DeviceKind::simulator)) backend.checkers.push_back(Checker::simulator);
  backend.checkers.push_back(Checker::sanitizers);
  if (run.flag("oclgrind")) backend.checkers.push_back(Checker::oclgrind);
  if (!backend.race_flags.empty()) backend.checkers.push_back(Checker::archer);
  for (const Element& mount : run.all("mount")) {
    backend.mounts.push_back(mount.allow("path").text("path"));
  }
  for (const Element& nodes : run.all("device-nodes")) {
    backend.device_nodes.push_back(nodes.allow("pattern").text("pattern"));
  }
  for (const Element& variable : run.all("variable")) {
    backend.variables.push_back(read_variable(variable));
    backend.keeps_cache |= contains(variable.text("value", ""), "{cache}");
  }
}

}  // namespace

std::vector<FaultClass> read_fault_classes(const Element& element) {
  std::vector<FaultClass> classes;
  for (const std::string& word :
       split(element.text("classes", name_list<FaultClass>()), " ,\t\r\n")) {
    classes.push_back(
        static_cast<FaultClass>(element.choice_of(word, "classes", name_list<FaultClass>())));
  }
  return classes;
}

std::optional<std::string> architecture_named(std::string_view text) {
  std::string name = lower_case(std::string(trim(text)));
  for (const std::string_view part : {"compute", "sm", "_", "."})
    name = replace_all(name, part, "");
  const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
  const std::string suffix = name.substr(digits);
  if (digits < 2 || digits > 3 || (!suffix.empty() && suffix != "a" && suffix != "f"))
    return std::nullopt;
  return name;
}

bool Backend::runs_on(DeviceKind kind) const {
  return std::ranges::count(devices, kind, &Device::kind) > 0;
}

bool Backend::has(Checker checker) const { return std::ranges::count(checkers, checker) > 0; }

Backend load_backend(const fs::path& folder) {
  const Element root = Element::load(folder / "backend.xml", "backend");
  root.allow("format title offloads needs-driver", "detect build run faults");
  (void)root.choice("format", "1");
  Backend backend{.name = folder.filename(),
                  .title = root.text("title"),
                  .folder = folder,
                  .offloads = root.flag("offloads"),
                  .needs_driver = root.flag("needs-driver")};

  const Element detect = root.one("detect");
  detect.allow("extensions texts phrase fallback");
  backend.detect_extensions = split(detect.text("extensions", ""));
  backend.detect_texts = split(detect.text("texts", ""));
  if (detect.has("phrase")) backend.detect_texts.push_back(detect.text("phrase"));
  backend.fallback = detect.flag("fallback");

  read_build(root.one("build"), backend);
  read_run(root.one("run"), backend);
  if (const auto faults = root.at_most_one("faults")) {
    backend.fault_classes = read_fault_classes(faults->allow("classes host-allocation-kib"));
    if (faults->has("host-allocation-kib")) {
      backend.host_allocation_bytes =
          static_cast<std::uint64_t>(faults->number("host-allocation-kib", {4, 1e6}) * 1024);
    }
  }
  backend.canonical_text = root.canonical_text("title fix packages hints");
  return backend;
}

}  // namespace gpulab::course
