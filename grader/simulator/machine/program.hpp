// All device code of a process: links names to addresses, and has functions translated when they
// are first needed.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "simulator/machine/memory.hpp"
#include "simulator/machine/sources.hpp"
#include "simulator/ptx/syntax.hpp"

namespace gpulab::machine {

class Program;

// Source files that were linked together.
struct Image {
  std::vector<ptx::Module> modules;
};

struct Definition {
  const Image* image = nullptr;
  const ptx::Module* module = nullptr;
  const ptx::Function* function = nullptr;
};

enum class Role : bool { kernel, device_function };
using Translate = std::function<Function(Program&, const Definition&, Role)>;

class Program {
 public:
  // The index of the dynamic shared memory. Every extern __shared__ array names this one.
  static constexpr U32 dynamic_shared = 1;
  // The index of the 1 KiB that CUDA sets aside in each block from sm_80 on. Cooperative groups use
  // it.
  static constexpr U32 reserved_shared = 2;

  Program(Memory& memory, Translate translate);

  [[nodiscard]] Memory& memory() const { return *memory_; }
  [[nodiscard]] Sources& sources() { return sources_; }
  [[nodiscard]] const Sources& sources() const { return sources_; }
  [[nodiscard]] Region& parameters() const { return *parameters_; }

  // The address of a function, or of a variable in global, constant or shared memory, as the module
  // `from` sees it. For a shared variable it is an offset into the shared window. Throws
  // Unsupported if nothing defines the name.
  U64 address_of(const Image& image, const ptx::Module* from, std::string_view name);
  // The same, for one that is declared inside a function.
  U64 address_of(const Definition& user, const ptx::Variable& variable);
  [[nodiscard]] static const ptx::Function* function_named(const Image& image,
                                                           const ptx::Module* from,
                                                           std::string_view name);

  // Null if no function has this address.
  const Function* function_at(U64 address, Role role = Role::device_function);
  [[nodiscard]] bool is_translated(U64 address) const;
  [[nodiscard]] U64 static_shared_bytes(const Function& kernel);
  [[nodiscard]] const Buffer* shared_variable(U64 index) const;

  // Gives every variable its first value again.
  void reset_variables();

  // A row that holds one value in every lane, for the life of the program.
  const Register* constant(U64 bits, bool wide);
  U32 next_basic_block_id() { return basic_blocks_++; }

 private:
  struct Routine {
    Definition definition;
    std::unique_ptr<Function> translated;
  };
  struct Placed {
    const Image* image;
    const ptx::Module* module;
    U64 address;
  };

  U64 place(const Image& image, const ptx::Module& module, const ptx::Variable& variable);
  void initialise(const ptx::Variable& variable, const Placed& placed);

  Memory* memory_;
  Translate translate_;
  Sources sources_;
  Region* parameters_;
  std::deque<Routine> routines_;
  std::map<const ptx::Function*, U64> routine_addresses_;
  std::map<const ptx::Variable*, Placed> variables_;
  std::map<std::pair<const ptx::Function*, std::string_view>, ptx::Variable> inner_variables_;
  std::vector<Buffer> shared_variables_{{}, {Space::shared}, {Space::shared, "", 1024}};
  std::map<std::pair<U64, bool>, Register> constants_;
  U32 basic_blocks_ = 0;
};

// A C++ name as its author wrote it, with its template arguments but without the parameters.
std::string readable_name(std::string_view symbol);

}  // namespace gpulab::machine
