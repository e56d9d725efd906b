#include <algorithm>
#include <bit>
#include <charconv>
#include <tuple>

#include "simulator/ptx/lexer.hpp"
#include "simulator/ptx/syntax.hpp"

namespace gpulab::ptx {
namespace {

bool is_number(std::string_view word) { return !word.empty() && word[0] >= '0' && word[0] <= '9'; }

std::optional<Storage> storage_named(std::string_view word) {
  static const std::map<std::string_view, Storage> all{
      {".reg", Storage::reg},       {".param", Storage::param},    {".local", Storage::local},
      {".shared", Storage::shared}, {".const", Storage::constant}, {".global", Storage::global}};
  const auto found = all.find(word.substr(0, word.find('.', 1)));
  return found != all.end() ? std::optional(found->second) : std::nullopt;
}

Operand parse_number(Lexer& lexer) {
  const bool negative = lexer.accept("-");
  const std::string_view word = lexer.next();
  const int prefix = word.size() > 2 && word[0] == '0' ? word[1] | ' ' : 0;
  Operand number{Operand::Kind::integer};
  if (prefix == 'f' || prefix == 'd') {
    number.kind = prefix == 'f' ? Operand::Kind::single : Operand::Kind::real;
    std::from_chars(word.begin() + 2, word.end(), number.value, 16);
  } else if (word.find('.') != std::string_view::npos) {
    double value = 0;
    if (std::from_chars(word.begin(), word.end(), value).ptr != word.end()) {
      throw Unsupported("the PTX number " + std::string(word));
    }
    number = {Operand::Kind::real, {}, std::bit_cast<std::uint64_t>(value)};
  } else {
    number.value = negative ? 0 - integer_of(word) : integer_of(word);
    return number;
  }
  if (negative) number.value ^= std::uint64_t{1} << (prefix == 'f' ? 31U : 63U);
  return number;
}

void add_offsets(Lexer& lexer, Operand& operand) {
  while (lexer.accept("+") || lexer.peek() == "-") operand.value += parse_number(lexer).value;
}

// Limits the nesting of operands. nvcc never nests them more than two deep.
int deeper(int depth) {
  constexpr int deepest = 64;
  if (depth == deepest) throw Unsupported("PTX that is nested this deeply");
  return depth + 1;
}

Operand parse_operand(Lexer& lexer, int depth = 0);

Operand parse_list(Lexer& lexer, std::string_view end, int depth = 0) {
  Operand list{Operand::Kind::list};
  while (!lexer.accept(end)) {
    list.parts.push_back(parse_operand(lexer, deeper(depth)));
    lexer.accept(",");
  }
  return list;
}

Operand parse_operand(Lexer& lexer, int depth) {
  if (lexer.accept("{")) return parse_list(lexer, "}", depth);
  if (lexer.accept("(")) return parse_list(lexer, ")", depth);
  if (lexer.accept("[")) {
    Operand inside = parse_list(lexer, "]", depth);
    if (inside.parts.size() != 1) return inside;  // A texture and its coordinates.
    inside.parts[0].kind = Operand::Kind::address;
    return inside.parts[0];
  }
  if (lexer.peek() == "-" || is_number(lexer.peek())) {
    Operand number = parse_number(lexer);
    add_offsets(lexer, number);
    return number;
  }
  Operand name{.negated = lexer.accept("!")};
  name.name = lexer.next();
  add_offsets(lexer, name);
  if (!lexer.accept("|")) return name;
  return {.kind = Operand::Kind::list, .parts = {name, parse_operand(lexer, deeper(depth))}};
}

// Parses the attributes before a variable's name. Inline assembly may write them without spaces.
Variable parse_attributes(Lexer& lexer) {
  Variable variable{.storage = storage_named(lexer.peek()).value_or(Storage::reg)};
  bool is_pointer = false;  // What follows .ptr is about the memory pointed to.
  bool is_vector = false;
  while (lexer.peek().starts_with('.')) {
    for (std::string_view rest = lexer.next(); !rest.empty();) {
      const std::string_view word = rest.substr(1, rest.find('.', 1) - 1);
      rest.remove_prefix(word.size() + 1);
      if (const auto type = type_named(word)) variable.type = type;
      is_pointer |= word == "ptr";
      is_vector |= word == "v2" || word == "v4";
      const std::uint64_t alignment = word == "align" ? lexer.integer() : variable.alignment;
      if (!is_pointer) variable.alignment = alignment;
      if (word == "attribute") {
        variable.is_managed =
            std::ranges::count(parse_operand(lexer).parts, ".managed", &Operand::name) > 0;
      }
    }
  }
  if (is_vector) variable.type.reset();
  variable.alignment = std::max({variable.alignment, variable.size_bytes(), std::uint64_t{1}});
  return variable;
}

Variable parse_declarator(Lexer& lexer, Variable variable) {
  variable.name = lexer.next();
  if (lexer.accept("<")) {
    variable.is_family = true;
    lexer.next();
    lexer.expect(">");
  }
  while (lexer.accept("[")) {
    variable.is_array = true;
    variable.count *= lexer.peek() == "]" ? 0 : lexer.integer();
    lexer.expect("]");
  }
  return variable;
}

void parse_variables(Lexer& lexer, const Variable& attributes,
                     std::unordered_map<std::string_view, Variable>& names) {
  do {
    Variable variable = parse_declarator(lexer, attributes);
    const bool initialised = lexer.accept("=");
    if (initialised) variable.initialiser = lexer.skip_statement();
    if (!variable.is_extern || !names.contains(variable.name)) names[variable.name] = variable;
    if (initialised) return;
  } while (lexer.accept(","));
  lexer.expect(";");
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(")) return parameters;
  while (!lexer.accept(")")) {
    parameters.push_back(parse_declarator(lexer, parse_attributes(lexer)));
    lexer.accept(",");
  }
  return parameters;
}

void parse_function(Lexer& lexer, bool is_visible, Module& module) {
  if (lexer.accept(".attribute")) parse_operand(lexer);
  Function function{.is_visible = is_visible, .results = parse_parameters(lexer)};
  function.name = lexer.next();
  function.parameters = parse_parameters(lexer);
  while (lexer.peek() != "{") {
    const std::string_view word = lexer.next();
    if (word == ";") return;
    if (word == ".pragma") lexer.skip_statement();
    if (word != ".maxntid" && word != ".reqntid") continue;
    function.most_threads = lexer.integer();
    while (lexer.accept(",")) function.most_threads *= lexer.integer();
  }
  function.body = lexer.skip_braces();
  module.functions[function.name] = std::move(function);
}

void parse_directive(Lexer& lexer, std::string_view word, Module& module) {
  if (word == ".target") {
    const std::string_view target = lexer.next();
    std::from_chars(target.begin() + (target.find('_') + 1), target.end(), module.architecture);
    while (lexer.accept(",")) module.is_debug |= lexer.next() == "debug";
  } else if (word == ".file") {
    const auto number = static_cast<std::uint32_t>(lexer.integer());
    const std::string_view quoted = lexer.next();
    module.files[number] = quoted.substr(1, quoted.size() - 2);
    while (lexer.accept(",")) lexer.next();
  } else if (word == ".section") {
    while (lexer.peek() != "{") lexer.next();
    lexer.skip_braces();
  } else if (word == ".version" || word == ".address_size") {
    lexer.next();
  } else if (word == ".pragma") {
    lexer.skip_statement();
  } else if (word == ".alias") {
    const std::string_view alias = lexer.next();
    lexer.expect(",");
    module.functions[alias] = Function(module.functions[lexer.next()]);
  } else if (word != ";") {
    throw Unsupported("the PTX directive " + std::string(word));
  }
}

class BodyParser {
 public:
  explicit BodyParser(const Function& function) : lexer_(function.body) {
    auto& names = body_.scopes.emplace_back().names;
    for (const Variable& result : function.results) names[result.name] = result;
    for (const Variable& parameter : function.parameters) names[parameter.name] = parameter;
  }

  Body parse() {
    while (!lexer_.done()) {
      if (lexer_.accept("{")) {
        body_.scopes.push_back({scope_});
        scope_ = body_.scopes.size() - 1;
      } else if (lexer_.accept("}")) {
        scope_ = body_.scopes[scope_].parent;
      } else if (lexer_.accept(".loc")) {
        parse_position();
      } else if (lexer_.accept(".pragma")) {
        lexer_.skip_statement();
      } else if (storage_named(lexer_.peek())) {
        parse_variables(lexer_, parse_attributes(lexer_), body_.scopes[scope_].names);
      } else if (!lexer_.accept(";")) {
        parse_statement();
      }
    }
    return std::move(body_);
  }

 private:
  using SourcePosition =
      std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>;  // File, line, column.

  SourcePosition parse_source_position() {
    return {static_cast<std::uint32_t>(lexer_.integer()),
            static_cast<std::uint32_t>(lexer_.integer()), lexer_.integer()};
  }

  // inlined_at gives a file, a line and a column. It refers to the latest .loc with those three.
  void parse_position() {
    const SourcePosition spot = parse_source_position();
    Position position{std::get<0>(spot), std::get<1>(spot)};
    while (lexer_.accept(",")) {
      if (lexer_.next() != "inlined_at") {
        parse_operand(lexer_);
        continue;
      }
      const SourcePosition caller = parse_source_position();
      const auto [known, is_new] = latest_.try_emplace(caller, body_.positions.size());
      if (is_new) body_.positions.push_back({std::get<0>(caller), std::get<1>(caller)});
      position.inlined_at = known->second;
    }
    latest_[spot] = body_.positions.size();
    // Line 0 marks code of no line in particular.
    if (position.line != 0 || position.inlined_at) position_ = body_.positions.size();
    body_.positions.push_back(position);
  }

  void parse_statement() {
    Statement statement{.scope = scope_, .position = position_};
    if (lexer_.accept("@")) statement.guard = Operand{.negated = lexer_.accept("!")};
    if (statement.guard) statement.guard->name = lexer_.next();
    statement.opcode = lexer_.next();
    if (lexer_.accept(":")) {
      parse_label(statement.opcode);
      return;
    }
    statement.operands = parse_list(lexer_, ";").parts;
    body_.statements.push_back(std::move(statement));
  }

  void parse_label(std::string_view name) {
    Variable label{.name = name, .storage = Storage::label, .statement = body_.statements.size()};
    if (lexer_.accept(".branchtargets")) {
      for (const Operand& target : parse_list(lexer_, ";").parts) {
        label.targets.push_back(target.name);
      }
    } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      lexer_.skip_statement();
    }
    body_.scopes[scope_].names[name] = std::move(label);
  }

  Lexer lexer_;
  Body body_;
  std::size_t scope_ = 0;
  std::optional<std::size_t> position_;
  std::map<SourcePosition, std::size_t> latest_;
};

Initial parse_initial(Lexer& lexer, int depth = 0) {
  Initial initial{parse_operand(lexer)};
  if (!lexer.accept("(")) return initial;
  // generic(x) equals x, because the simulator gives every variable a generic address.
  const Operand outside = initial.operand;
  initial = parse_initial(lexer, deeper(depth));
  lexer.expect(")");
  add_offsets(lexer, initial.operand);
  if (outside.kind == Operand::Kind::integer && outside.value != 0)
    initial.byte = std::countr_zero(outside.value) / 8;
  return initial;
}

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  using enum Type::Kind;
  static const std::unordered_map<std::string_view, Type> all{
      {"b8", {bits, 8}},        {"b16", {bits, 16}},         {"b32", {bits, 32}},
      {"b64", {bits, 64}},      {"u8", {natural, 8}},        {"u16", {natural, 16}},
      {"u32", {natural, 32}},   {"u64", {natural, 64}},      {"s8", {integer, 8}},
      {"s16", {integer, 16}},   {"s32", {integer, 32}},      {"s64", {integer, 64}},
      {"f16", {real, 16}},      {"f32", {real, 32}},         {"f64", {real, 64}},
      {"bf16", {bfloat, 16}},   {"f16x2", {real, 32, true}}, {"bf16x2", {bfloat, 32, true}},
      {"pred", {predicate, 32}}};
  const auto found = all.find(name);
  return found != all.end() ? std::optional(found->second) : std::nullopt;
}

const Variable* Body::find(std::string_view name, std::size_t scope) const {
  const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (;; scope = scopes[scope].parent) {
    const auto& names = scopes[scope].names;
    auto found = names.find(name);
    if (found != names.end() && !found->second.is_family) return &found->second;
    found = names.find(family);
    if (found != names.end() && found->second.is_family && family != name) return &found->second;
    if (scope == 0) return nullptr;
  }
}

Module parse_module(std::string_view text) {
  Module module;
  for (Lexer lexer(text); !lexer.done();) {
    const bool is_extern = lexer.accept(".extern");
    const bool is_visible =
        lexer.accept(".visible") || lexer.accept(".weak") || lexer.accept(".common");
    if (lexer.accept(".entry") || lexer.accept(".func")) {
      parse_function(lexer, is_visible, module);
    } else if (storage_named(lexer.peek())) {
      Variable attributes = parse_attributes(lexer);
      attributes.is_extern = is_extern;
      attributes.is_visible = is_visible;
      parse_variables(lexer, attributes, module.variables);
    } else {
      parse_directive(lexer, lexer.next(), module);
    }
  }
  return module;
}

Body parse_body(const Function& function) { return BodyParser(function).parse(); }

std::vector<Initial> parse_initialiser(std::string_view text) {
  std::vector<Initial> elements;
  for (Lexer lexer(text); !lexer.done();) {
    if (!lexer.accept("{") && !lexer.accept("}") && !lexer.accept(",")) {
      elements.push_back(parse_initial(lexer));
    }
  }
  return elements;
}

}  // namespace gpulab::ptx
