// Catches calls of CUDA functions that are not simulated.
//
// The real runtime and NVIDIA's other libraries are loaded behind the simulator. Without a GPU they
// would fail in ways that look like the student's fault. So the program's imports are read when it
// starts. Each CUDA import that is not simulated is redirected to a function that reports it as
// unsupported.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

constexpr std::size_t most_named = 128;
std::array<const char*, most_named> missing_names;

template <std::size_t... Index>
constexpr auto make_stand_ins(std::index_sequence<Index...> /*indices*/) {
  return std::array<void (*)(), sizeof...(Index)>{
      [] { exit_as_unsupported(missing_names[Index]); }...};
}

void unnamed_stand_in() { exit_as_unsupported("one of the CUDA libraries' functions"); }

bool belongs_to_cuda(std::string_view name) {
  // These need no device, so the real ones serve.
  constexpr std::array harmless{"cudaGetErrorName",
                                "cudaGetErrorString",
                                "cudaCreateChannelDesc",
                                "cudaRuntimeGetVersion",
                                "cublasGetStatusName",
                                "cublasGetStatusString",
                                "cublasGetProperty",
                                "cufftGetVersion",
                                "cufftGetProperty",
                                "curandGetVersion",
                                "curandGetProperty",
                                "curandGetDirectionVectors32",
                                "curandGetDirectionVectors64",
                                "curandGetScrambleConstants32",
                                "curandGetScrambleConstants64"};
  constexpr std::array families{"cuda",     "__cuda", "cublas", "cufft", "curand", "cusparse",
                                "cusolver", "cudnn",  "nvrtc",  "nccl",  "npp"};
  const bool is_driver_call =
      name.size() > 2 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z';
  return std::ranges::find(harmless, name) == harmless.end() &&
         (is_driver_call || std::ranges::any_of(families, [&](const char* family) {
            return name.starts_with(family);
          }));
}

class Imports {
 public:
  explicit Imports(const link_map& program) : base_(program.l_addr) {
    for (const ElfW(Dyn)* entry = program.l_ld; entry->d_tag != DT_NULL; ++entry) {
      entries_[entry->d_tag] = entry->d_un.d_val;
    }
  }

  // Calls visit(name, slot) for each place that the loader fills with another library's address.
  template <typename Visit>
  void for_each(const Visit& visit) {
    const auto* symbols = machine::pointer_to<const ElfW(Sym)>(entries_[DT_SYMTAB]);
    const auto* names = machine::pointer_to<const char>(entries_[DT_STRTAB]);
    for (const auto& [table, size] :
         {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
      for (const ElfW(Rela) & relocation :
           std::span(machine::pointer_to<const ElfW(Rela)>(entries_[table]),
                     entries_[size] / sizeof(ElfW(Rela)))) {
        const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
        if (symbol.st_shndx == SHN_UNDEF) {
          visit(names + symbol.st_name, base_ + relocation.r_offset);
        }
      }
    }
  }

 private:
  U64 base_;
  std::map<ElfW(Sxword), U64> entries_;
};

}  // namespace

void divert_missing_calls() {
  static constexpr auto stand_ins = make_stand_ins(std::make_index_sequence<most_named>{});
  Dl_info self{};
  ::dladdr(&missing_names, &self);
  void* simulator = ::dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const auto page_bytes = static_cast<U64>(::sysconf(_SC_PAGESIZE));
  std::size_t count = 0;
  Imports(*_r_debug.r_map).for_each([&](const char* name, U64 slot) {
    if (!belongs_to_cuda(name) || ::dlsym(simulator, name) != nullptr) return;
    ::mprotect(machine::pointer_to(slot / page_bytes * page_bytes), page_bytes,
               PROT_READ | PROT_WRITE);
    if (count < most_named) missing_names.at(count) = name;
    *machine::pointer_to<void (*)()>(slot) =
        count < most_named ? stand_ins.at(count++) : unnamed_stand_in;
  });
}

}  // namespace gpulab::cudart
