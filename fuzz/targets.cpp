#include "targets.hpp"

#include "bitonic/key_files.hpp"
#include "classroom/canvas_times.hpp"
#include "classroom/platforms.hpp"
#include "protocol/driver.hpp"
#include "protocol/profile.hpp"
#include "protocol/wire.hpp"
#include "server/site.hpp"
#include "simulator/ptx/fatbinary.hpp"
#include "simulator/ptx/lexer.hpp"
#include "simulator/ptx/syntax.hpp"
#include "spmv/matrix_market.hpp"
#include "submission/notebook.hpp"
#include "support/archive.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::fuzz {
namespace {

using protocol::encode;

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

// For the readers that take a path.
class Saved {
 public:
  explicit Saved(std::string_view bytes) : file_(memory_file(bytes)) {}
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  Descriptor file_;
};

constexpr const char* ptx_seed = R"(.version 9.0
.target sm_75, debug
.address_size 64
.file 1 "solution.cu"
.global .attribute(.managed) .align 4 .u32 table[3] = {1, 0x2U, -3};
.const .align 8 .u8 pointer[2] = {0xFF(generic(table)+4), 0xFF00(table)};
.extern .shared .align 16 .b8 tile[];
.func (.param .b32 result) helper(.param .b32 x);
.visible .entry twice(.param .u64 .ptr .align 1 values) .maxntid 256, 1, 1
{
  .reg .pred %p<2>; .reg .f32 %f<3>, other; /* A comment. */
  .loc 1 7 3, function_name $L__info, inlined_at 1 9 5
  ld.global.v2.f32 {%f1, %f2}, [%rd1+-8];
  { .param .b32 p; call.uni (p), helper, (p); }
  setp.lt.f32 %p1|%p0, %f1, 0f3F800000;
  @!%p1 bra $L__end;
table: .branchtargets $L__end;
$L__end: mov.f64 %fd1, 1.5; ret;
}
.alias again, twice;
.section .debug_str { .b8 1 }
)";

bool accepts_canvas_reply(std::string_view bytes) try {
  classroom::CanvasAttempts attempts;
  classroom::read_canvas_reply("reply", std::string(bytes), attempts);
  return true;
} catch (const UsageError&) {
  return false;
}

bool accepts_ptx(std::string_view text) try {
  const ptx::Module module = ptx::parse_module(text);
  for (const auto& [name, variable] : module.variables) {
    for (const ptx::Initial& initial : ptx::parse_initialiser(variable.initialiser)) {
      require(initial.byte.value_or(0) < 8, "a byte of an address is one of its eight");
    }
  }
  for (const auto& [name, function] : module.functions) {
    const ptx::Body body = ptx::parse_body(function);
    for (const ptx::Statement& statement : body.statements) {
      require(statement.scope < body.scopes.size(), "a statement's scope exists");
      require(!statement.position || *statement.position < body.positions.size(),
              "a statement's position exists");
      for (const ptx::Operand& operand : statement.operands)
        (void)body.find(operand.name, statement.scope);
    }
    for (std::size_t i = 0; i < body.positions.size(); ++i) {
      const auto& caller = body.positions[i].inlined_at;
      require(!caller || *caller < i, "a chain of inlining ends");
    }
  }
  return true;
} catch (const ptx::Unsupported&) {
  return false;
}

bool accepts_fatbinary(std::string_view bytes) try {
  require(contains(bytes, ptx::oldest_ptx(bytes)), "the PTX lies inside");
  return true;
} catch (const ptx::Unsupported&) {
  return false;
}

template <typename Message>
bool accepts_as(std::string_view bytes) {
  const auto message = protocol::decode<Message>(bytes);
  if (!message) return false;
  const std::string again = encode(*message);
  const auto twice = protocol::decode<Message>(again);
  require(again.size() <= bytes.size() && twice && encode(*twice) == again,
          "a message survives being sent on");
  return true;
}

bool accepts_message(std::string_view bytes) {
  return std::ranges::count(
             std::array{accepts_as<protocol::Reply>(bytes), accepts_as<protocol::Request>(bytes),
                        accepts_as<protocol::Event>(bytes), accepts_as<protocol::Defect>(bytes),
                        accepts_as<protocol::Profile>(bytes), accepts_as<FileSet>(bytes)},
             true) > 0;
}

std::vector<std::string> message_seeds() {
  const protocol::Line line{"solution.cu", 31};
  return {
      encode(protocol::Reply{3}),
      encode(protocol::Request{.inputs = {{"input", {4096, 16}}},
                               .outputs = {{"output", {12288, 16}}}}),
      encode(protocol::Event{protocol::EventKind::leak,
                             {protocol::Fault::allocation, "cudaMalloc", {1, 2}},
                             64,
                             "text"}),
      encode(protocol::Defect{
          .kernel = "sort", .actor = {{line}}, .buffer = {.name = "tile", .allocated_at = {7}}}),
      encode(protocol::Profile{.kernels = {{.name = "sort", .lines = {{line}}}}}),
      encode(FileSet{{"a", "one"}, {"b/c", "two"}})};
}

// A dataset's reader says which file it refuses.
bool accepts_dataset(std::string_view bytes, void (*read)(const std::string& path)) {
  const Saved saved(bytes);
  try {
    read(saved.path());
    return true;
  } catch (const std::runtime_error& error) {
    require(contains(error.what(), saved.path()), "a refusal names the file");
    return false;
  }
}

void read_points(const std::string& path) {
  for (const lab::Row& row : lab::read_rows(path, {"x", "count"})) {
    require(std::isfinite(row.at<float>(0)), "a number is finite");
    (void)row.at<std::uint32_t>(1);
  }
}

void read_matrix(const std::string& path) {
  // A few bytes may rightly ask for a gigabyte of empty rows, which is only slow.
  const std::vector<lab::Row> rows = lab::market_rows(path);
  if (rows.size() > 1 && rows[1].at<std::uint32_t>(0) > 1U << 16U) return;
  const lab::SparseMatrix matrix = lab::read_matrix_market(path);
  require(
      std::ranges::is_sorted(matrix.row_start) && matrix.row_start.back() == matrix.value.size(),
      "the rows cover the entries");
  require(std::ranges::all_of(matrix.column, [&](std::uint32_t j) { return j < matrix.columns; }),
          "each entry is inside the matrix");
  require(std::ranges::all_of(matrix.value, [](float value) { return std::isfinite(value); }),
          "each entry is finite");
}

// A name on each line, as far as a file system would take it.
bool accepts_names(std::string_view bytes) {
  constexpr std::size_t longest_name = 255;
  std::vector<fs::path> files;
  for (const std::string& name : split(bytes, std::string_view("\n/\0", 3))) {
    files.push_back(fs::path("/nonexistent") / name.substr(0, longest_name));
  }
  const auto intake = classroom::read_download(files, classroom::Calendar());
  if (!intake) return false;
  std::size_t placed = intake->strays.size();
  for (const classroom::Entry& entry : intake->entries) {
    require(!entry.id.empty(), "an attempt is somebody's");
    placed += entry.parts.size();
  }
  const auto receipts = std::ranges::count(files, ".txt", &fs::path::extension);
  require(placed <= files.size() && placed + static_cast<std::size_t>(receipts) >= files.size(),
          "each file is in one attempt, or is listed as nobody's");
  return true;
}

bool accepts_time(std::string_view text) try {
  classroom::Calendar calendar;
  calendar.set_zone("Europe/Berlin");
  const classroom::Time time =
      calendar.read(std::string(text), classroom::Calendar::Meaning::moment);
  require(calendar.read(calendar.write(time), classroom::Calendar::Meaning::moment) == time,
          "a time survives being written");
  return true;
} catch (const std::invalid_argument&) {
  return false;
}

// An HttpError is the server's way to refuse.
bool accepts_request(const std::function<void()>& read) try {
  read();
  return true;
} catch (const server::HttpError& error) {
  require(error.status == 400 || error.status == 413, "a refusal blames the request");
  return false;
}

void require_inside(const FileSet& files) {
  for (const auto& [name, content] : files)
    require(is_within(("work" / fs::path(name)).lexically_normal(), "work"),
            "a file stays in its folder");
}

// The first line is the name of a form's file. With an empty one, the rest is the whole body.
void read_upload(std::string_view bytes) {
  const std::string name(bytes.substr(0, bytes.find('\n')));
  const std::string content(bytes.substr(std::min(name.size() + 1, bytes.size())));
  const auto form = name.empty()
                        ? std::nullopt
                        : std::optional(std::vector<server::FormPart>{{"file", name, content}});
  require_inside(server::read_upload(content, form, {}).work.files);
}

void read_case(std::string_view bytes) {
  const course::Shape shape =
      server::read_case_to_run(bytes, {course::Shape("n=64"), course::Shape("n=8,keys=equal")});
  require(std::strtod(shape.values().at("n").c_str(), nullptr) <= 64,
          "a case is no larger than a public one");
}

bool accepts_path(std::string_view bytes) {
  return std::ranges::any_of(server::routes(), [&](const server::Route& route) {
    const auto names = server::match_path(route.path, bytes);
    if (names && names->contains("lab"))
      require(!contains(names->at("lab"), "/"), "a lab is one part of a path");
    return names.has_value();
  });
}

bool accepts_notebook(std::string_view bytes) {
  const auto written = submission::read_notebook(bytes);
  if (written) require_inside(written->files);
  return written.has_value();
}

}  // namespace

std::string fatbinary_of(const std::string& ptx) {
  using std::uint16_t, std::uint32_t, std::uint64_t;
  const std::string entry = encode(uint32_t{1}) + encode(uint32_t{64}) +
                            encode(uint64_t{ptx.size() + 1}) + std::string(12, '\0') +
                            encode(uint32_t{75}) + std::string(32, '\0') + ptx + '\0';
  return encode(uint32_t{0xBA55ED50}) + encode(uint16_t{1}) + encode(uint16_t{16}) +
         encode(uint64_t{entry.size()}) + entry;
}

const std::vector<Target>& targets() {
  static const std::vector<Target> all{
      {"ptx", accepts_ptx, {ptx_seed}},
      {"fatbinary", accepts_fatbinary, {fatbinary_of(".version 9.0")}},
      {"messages", accepts_message, message_seeds()},
      {"keys",
       [](std::string_view bytes) {
         return accepts_dataset(bytes, [](const std::string& path) { lab::read_keys(path); });
       },
       {"\xEF\xBB\xBF"
        "3\r\n\"-2147483648\";\r\n\r\n+7"}},
      {"rows",
       [](std::string_view bytes) { return accepts_dataset(bytes, read_points); },
       {"A title\nCount;X\n0x10;1,5\n# A remark\n2;-3e2\n", "0.25, 7\r1 2\r"}},
      {"matrices",
       [](std::string_view bytes) { return accepts_dataset(bytes, read_matrix); },
       {"%%MatrixMarket matrix coordinate real symmetric\n% A remark\n3 3 3\n1 1 2.5\n3 1 -1e38\n3 "
        "1 4\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 5 1\n2 5\n"}},
      {"names",
       accepts_names,
       {"inventedada_LATE_4411_90210_solution-1.cu\ninventedbo_4412_text.html\nanon_x7Q_5_a.zip",
        "Ada Invented_77_assignsubmission_file_solution.cu\nBo "
        "Invented_78_assignsubmission_onlinetext",
        "Lab_1_ada_attempt_2027-03-01-10-00-00_solution.cu\nLab_1_bo_attempt_2027-03-01-11-00-00."
        "txt"}},
      {"uploads",
       [](std::string_view bytes) { return accepts_request([&] { read_upload(bytes); }); },
       {"src/solution.cu\nint setup();\n",
        "\n" + to_archive({{"work/solution.cu", "int setup();\n"}}, Packing::zip)}},
      {"drafts",
       [](std::string_view bytes) {
         return accepts_request([&] { require_inside(server::read_draft_change(bytes).files); });
       },
       {R"({"intent": "edit", "base": 7, "files": {"src/a.cu": "\u00e9\n", "b.h": ""}})"}},
      {"cases",
       [](std::string_view bytes) { return accepts_request([&] { read_case(bytes); }); },
       {"n=12", "keys=equal,n=64"}},
      {"paths",
       accepts_path,
       {"/api/v1/labs/pi/checks", "/static/fonts/a.woff2", "/labs/pi/handout/a.svg"}},
      {"notebooks",
       accepts_notebook,
       {R"({"cells": [{"cell_type": "code", "source": ["%%writefile -a /content/a/b.cu\n", "x"]}]})"}},
      {"canvas",
       accepts_canvas_reply,
       {R"([{"submitted_at": "2027-03-02T09:00:00Z", "late": true, "attachments": [{"id": 9}]}] [{"submitted_at": null}])"}},
      {"times",
       accepts_time,
       {"2027-03-01 17:00", "2027-03-01T17:00:05+01:00", "25.03.2027 09:30",
        "1 March 2027, 5:00 PM"}},
  };
  return all;
}

}  // namespace gpulab::fuzz
