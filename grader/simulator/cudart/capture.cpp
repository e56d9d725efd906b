// The calls that capture streams into a graph, and the calls that a capture forbids.
#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

thread_local Capture::Mode own_capture_mode = Capture::Mode::global;

// Whether the last nodes of every stream in the capture come before the last nodes of `origin`.
bool has_joined_all(const Runtime& state, const Stream& origin) {
  const std::deque<Node>& nodes = origin.capture->graph->nodes();
  std::vector<bool> is_awaited(nodes.size());
  for (NodeIndices left = origin.captured_nodes; !left.empty();) {
    const Node& node = nodes[left.back()];
    left.pop_back();
    if (!is_awaited[node.index])
      left.insert(left.end(), node.dependencies.begin(), node.dependencies.end());
    is_awaited[node.index] = true;
  }
  return std::ranges::all_of(state.streams, [&](const auto& entry) {
    return entry.second.capture != origin.capture ||
           std::ranges::all_of(entry.second.captured_nodes,
                               [&](std::size_t index) { return is_awaited[index]; });
  });
}

template <typename Test>
Error invalidate_captures(Runtime& state, Error error, const Test& is_disturbed) {
  Error result = Error::success;
  for (const auto& [handle, stream] : state.streams) {
    if (!stream.capture || !is_disturbed(stream)) continue;
    stream.capture->is_invalid = true;
    result = error;
  }
  return result;
}

}  // namespace

Error check_capture(Runtime& state, const Stream& stream) {
  if (stream.capture && stream.capture->is_invalid) return Error::capture_invalidated;
  if (!stream.is_legacy) return Error::success;
  return invalidate_captures(state, Error::capture_implicit, [](const Stream& other) {
    return other.kind != protocol::Queue::non_blocking_stream;
  });
}

Error check_unsafe_call(Runtime& state) {
  using enum Capture::Mode;
  if (own_capture_mode == relaxed) return Error::success;
  return invalidate_captures(state, Error::capture_unsupported, [](const Stream& stream) {
    const Capture& capture = *stream.capture;
    return capture.thread == std::this_thread::get_id()
               ? capture.mode != relaxed
               : capture.mode == global && own_capture_mode == global;
  });
}

EXPORT Error cudaThreadExchangeStreamCaptureMode(Capture::Mode* mode) {
  return mode != nullptr ? give(mode, std::exchange(own_capture_mode, *mode))
                         : Error::invalid_value;
}

EXPORT Error cudaStreamBeginCapture(Handle handle, Capture::Mode mode) {
  return with_stream(handle, [&](Runtime&, Stream& stream) {
    if (stream.is_legacy) return Error::capture_unsupported;
    if (stream.capture) return Error::illegal_state;
    stream.capture = std::make_shared<Capture>(
        Capture{std::make_unique<Graph>(), &stream, mode, std::this_thread::get_id()});
    stream.captured_nodes.clear();
    return Error::success;
  });
}
EXPORT_PTSZ(cudaStreamBeginCapture)

EXPORT Error cudaStreamEndCapture(Handle handle, Graph** graph) {
  return with_stream(handle, [&](Runtime& state, const Stream& stream) {
    give(graph, nullptr);
    const std::shared_ptr<Capture> capture = stream.capture;
    if (!capture) return Error::illegal_state;
    if (capture->origin != &stream) {
      capture->is_invalid = true;
      return Error::capture_unmatched;
    }
    const Error error = capture->is_invalid              ? Error::capture_invalidated
                        : !has_joined_all(state, stream) ? Error::capture_unjoined
                                                         : Error::success;
    for (auto& [other_handle, other] : state.streams) {
      if (other.capture == capture) other.capture = nullptr;
    }
    std::unique_ptr<Graph> made = std::move(capture->graph);
    return error == Error::success ? give(graph, state.graphs.adopt(std::move(made))) : error;
  });
}
EXPORT_PTSZ(cudaStreamEndCapture)

EXPORT Error cudaStreamIsCapturing(Handle handle, int* status) {
  return with_stream(handle, [&](Runtime&, const Stream& stream) {
    return give(status, !stream.capture ? 0 : stream.capture->is_invalid ? 2 : 1);
  });
}
EXPORT_PTSZ(cudaStreamIsCapturing)

}  // namespace gpulab::cudart
