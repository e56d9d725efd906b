#include "simulator/cudart/unwritten_host.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstring>

namespace gpulab::cudart {
namespace {

constexpr U32 sanitizer_fill = 0xBEBEBEBE;  // At the start of a block that is not from calloc.
constexpr U32 variable_fill = 0xFEFEFEFE;   // From -ftrivial-auto-var-init=pattern.
constexpr std::size_t largest_poisoned_block = std::size_t{256} << 20U;

// In more random words than this, one might hold the pattern by chance. So it takes two together.
constexpr U64 most_bytes_for_lone_word = U64{1} << 20U;

U32 word_at(U64 address) {
  U32 word = 0;
  std::memcpy(&word, machine::pointer_to(address), sizeof word);
  return word;
}

void on_allocation(void* block, std::size_t size_bytes) {
  if (size_bytes < 4 || size_bytes > largest_poisoned_block ||
      word_at(machine::address_of(block)) != sanitizer_fill)
    return;
  std::fill_n(static_cast<U32*>(block), size_bytes / 4, machine::host_poison);
}

bool is_on_stack(U64 address) {
  thread_local const Span stack = [] {
    pthread_attr_t attributes;
    void* start = nullptr;
    std::size_t size_bytes = 0;
    if (::pthread_getattr_np(::pthread_self(), &attributes) == 0) {
      ::pthread_attr_getstack(&attributes, &start, &size_bytes);
      ::pthread_attr_destroy(&attributes);
    }
    return Span{machine::address_of(start), size_bytes};
  }();
  return stack.overlaps({address, 1});
}

}  // namespace

void poison_host_allocations() {
  using Install = int(decltype(&on_allocation), void (*)(void*));
  if (auto* install = reinterpret_cast<Install*>(
          ::dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks"))) {
    install(on_allocation, [](void*) {});
  }
}

void mark_unwritten_upload(Runtime& state, machine::Region& to, U64 offset, Span source) {
  // In pinned or managed memory, a mark could outlast the host's next write.
  if (!state.settings().checks || to.host_can_write()) return;
  const bool is_variable = is_on_stack(source.address);
  const U64 start = (source.address + 3) / 4 * 4;
  const U64 end = (source.address + source.size_bytes) / 4 * 4;
  const auto is_unwritten = [&](U64 at) {
    return at < end &&
           (word_at(at) == machine::host_poison || (is_variable && word_at(at) == variable_fill));
  };
  std::optional<machine::Origin> origin;
  for (U64 at = start; at < end; at += 4) {
    if (!is_unwritten(at)) continue;
    const U64 first = at;
    while (is_unwritten(at)) at += 4;
    if (at == first + 4 && source.size_bytes > most_bytes_for_lone_word) continue;
    if (!origin) {
      origin = state.memory().origin_of(
          {Space::host, is_variable ? machine::host_variable_name : "", 0, state.place()});
    }
    to.undefine(offset + (first - source.address), at - first, *origin);
  }
}

}  // namespace gpulab::cudart
