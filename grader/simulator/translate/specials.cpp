// The special registers, such as %tid and %clock.
#include "simulator/machine/machine.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

// Makes a handler from a function of the context and the lane.
template <typename Lambda>
Operation by_lane(Lambda /*lambda*/) {
  return {[](const Instruction& instruction, Context& context) {
    Row<U32> values;
    for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = Lambda{}(context, lane);
    context.result(instruction.results[0]).assign(values, context.writable());
  }};
}

// Makes a handler from a function of the context alone.
template <typename Lambda>
Operation reading(Lambda /*lambda*/) {
  using Value = std::invoke_result_t<Lambda, Context&>;
  const Handler handler = [](const Instruction& instruction, Context& context) {
    context.result(instruction.results[0]).fill(Lambda{}(context), context.writable());
  };
  return {handler, sizeof(Value) == 8};
}

template <std::size_t Axis>
U32 along(const Dim& size) {
  return std::get<Axis>(Dim::fields(size));
}

using Specials = std::map<std::string, Operation, std::less<>>;

template <std::size_t Axis>
void add_axis(Specials& all, const std::string& suffix) {
  all["%tid" + suffix] =
      by_lane([](Context& c, unsigned lane) { return c.warp.thread_index[Axis][lane]; });
  all["%ntid" + suffix] = reading([](Context& c) { return along<Axis>(c.launch.block); });
  all["%ctaid" + suffix] = reading([](Context& c) { return along<Axis>(c.block.index); });
  all["%nctaid" + suffix] = reading([](Context& c) { return along<Axis>(c.launch.grid); });
}

Specials all_specials() {
  const Operation clock = reading([](Context& c) { return c.machine.read_clock(); });
  Specials all{
      {"%laneid", by_lane([](Context&, unsigned lane) { return lane; })},
      {"%lanemask_eq", by_lane([](Context&, unsigned lane) { return lane_bits[lane]; })},
      {"%lanemask_lt", by_lane([](Context&, unsigned lane) { return lane_bits[lane] - 1; })},
      {"%lanemask_le", by_lane([](Context&, unsigned lane) { return (2 * lane_bits[lane]) - 1; })},
      {"%lanemask_gt", by_lane([](Context&, unsigned lane) { return 0 - (2 * lane_bits[lane]); })},
      {"%lanemask_ge", by_lane([](Context&, unsigned lane) { return 0 - lane_bits[lane]; })},
      {"%warpid", reading([](Context& c) { return c.warp.index; })},
      {"%nwarpid", reading([](Context&) { return U32{32}; })},
      {"%smid",
       reading([](Context& c) { return static_cast<U32>(c.block.number % multiprocessors); })},
      {"%nsmid", reading([](Context&) { return multiprocessors; })},
      {"%dynamic_smem_size", reading([](Context& c) { return c.launch.dynamic_shared_bytes; })},
      {"%envreg1",
       reading([](Context& c) { return static_cast<U32>(c.machine.grid_workspace() >> 32U); })},
      {"%envreg2",
       reading([](Context& c) { return static_cast<U32>(c.machine.grid_workspace()); })},
      {"%clock", clock},
      {"%clock64", clock},
      {"%globaltimer", clock},
      {"%globaltimer_lo", clock}};
  add_axis<0>(all, ".x");
  add_axis<1>(all, ".y");
  add_axis<2>(all, ".z");
  return all;
}

}  // namespace

std::optional<Operand> special_register(Builder& code, std::string_view name) {
  static const Specials specials = all_specials();
  if (name == "WARP_SZ") return code.constant(warp_size);
  if (name == "%reserved_smem_offset_1") {
    return code.constant(U64{Program::reserved_shared} << Memory::shared_stride_bits);
  }
  const auto found = specials.find(name);
  return found != specials.end() ? std::optional(code.compute(found->second, {})) : std::nullopt;
}

}  // namespace gpulab::translate
