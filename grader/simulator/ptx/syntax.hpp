// PTX as it is written. Every view points into the text, which lies in the running program.
//
// A program may hold thousands of functions and megabytes of tables that it never uses, so bodies
// and initialisers stay text until somebody asks for them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gpulab::ptx {

struct Type {
  enum class Kind : std::uint8_t { bits, natural, integer, real, bfloat, predicate };
  Kind kind = Kind::bits;
  unsigned bits = 0;  // Of the whole value, also for a pair.
  bool pair = false;  // f16x2

  bool operator==(const Type&) const = default;
  [[nodiscard]] unsigned size_bytes() const { return bits / 8; }
  [[nodiscard]] bool is_wide() const { return bits == 64; }
  [[nodiscard]] bool is_signed() const { return kind == Kind::integer; }
  [[nodiscard]] bool is_real() const { return kind == Kind::real || kind == Kind::bfloat; }
  [[nodiscard]] bool is_half() const { return is_real() && (bits == 16 || pair); }
};

std::optional<Type> type_named(std::string_view name);  // "f32"

enum class Storage : std::uint8_t { reg, param, local, shared, constant, global, label };

struct Variable {
  std::string_view name;
  Storage storage = Storage::reg;
  std::optional<Type> type;  // None for one that the simulator lacks.
  std::uint64_t count = 1;
  std::uint64_t alignment = 0;
  bool is_array = false;
  bool is_family = false;  // %r<8> declares %r0 to %r7.
  bool is_extern = false;
  bool is_visible = false;
  bool is_managed = false;
  std::string_view initialiser;
  std::size_t statement = 0;              // Of a label.
  std::vector<std::string_view> targets;  // Of a label that names a table of labels.

  [[nodiscard]] std::uint64_t size_bytes() const { return type ? type->size_bytes() * count : 0; }
};

struct Operand {
  enum class Kind : std::uint8_t { name, integer, single, real, address, list };
  Kind kind = Kind::name;
  std::string_view name;       // An address may have none.
  std::uint64_t value = 0;     // A number's bits, or what is added to a name.
  bool negated = false;        // !%p
  std::vector<Operand> parts;  // {a, b}, (a, b) or a|b
};

// A .loc directive.
struct Position {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::optional<std::size_t> inlined_at;  // Among the body's positions.
};

struct Statement {
  std::string_view opcode;  // "ld.global.f32"
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  std::size_t scope = 0;
  std::optional<std::size_t> position;
};

struct Body {
  struct Scope {
    std::size_t parent = 0;
    std::unordered_map<std::string_view, Variable> names;
  };
  std::vector<Scope> scopes;  // The outermost is first.
  std::vector<Position> positions;
  std::vector<Statement> statements;

  [[nodiscard]] const Variable* find(std::string_view name, std::size_t scope) const;
};

struct Function {
  std::string_view name;
  bool is_visible = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t most_threads = 1024;
  std::string_view body;
};

struct Module {
  unsigned architecture = 0;  // 75
  bool is_debug = false;
  std::map<std::uint32_t, std::string_view> files;
  std::unordered_map<std::string_view, Variable> variables;
  std::unordered_map<std::string_view, Function> functions;  // Those that it defines.
};

// An element of an initialiser: a number, or a name's address plus a number.
struct Initial {
  Operand operand;
  std::optional<unsigned> byte;  // 0xFF00(x) is byte 1 of x.
};

// These throw Unsupported.
Module parse_module(std::string_view text);
Body parse_body(const Function& function);
std::vector<Initial> parse_initialiser(std::string_view text);

}  // namespace gpulab::ptx
