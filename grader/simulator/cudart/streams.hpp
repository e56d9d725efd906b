// Streams and events: what each new operation has to wait for.
//
// The legacy default stream waits for all blocking streams, and they wait for it. A thread's own
// default stream is a blocking stream. A stream that is being captured adds nodes to a graph, and
// queues nothing.
#pragma once

#include <thread>

#include "simulator/cudart/abi.hpp"
#include "simulator/cudart/graph.hpp"

namespace gpulab::cudart {

struct Stream;

struct Capture {
  // NOLINTNEXTLINE(performance-enum-size): it is passed as a cudaStreamCaptureMode.
  enum class Mode : int { global, per_thread, relaxed };

  std::unique_ptr<Graph> graph;
  const Stream* origin = nullptr;
  Mode mode = Mode::global;
  std::thread::id thread;
  bool is_invalid = false;
};

// A place in a stream, which other streams and the host can wait for.
struct StreamPosition {
  VectorClock clock;
  std::shared_ptr<Capture> capture;
  NodeIndices captured_nodes;  // The nodes that the next one will depend on.
  bool was_queried = false;
};

struct Stream : StreamPosition {
  protocol::Queue kind = protocol::Queue::stream;
  bool is_legacy = false;
  int priority = 0;
  Timeline timeline{};
};

struct Event : StreamPosition {
  bool is_timed = true;
  std::shared_ptr<double> nanoseconds;  // Null until it is recorded. The marker sets the value.
};

// What the host does once it has queued an operation.
enum class Then : U8 {
  returns,
  starts_it,  // The operation reads pageable memory, which the program may change at once.
  waits,
};

// What the next operation in the stream will wait for.
VectorClock clock_of_next(Runtime& state, const Stream& stream);
void advance(Runtime& state, Stream& stream, VectorClock clock);

Error submit(Runtime& state, Stream& stream, NodeType type, Operation operation,
             Then then = Then::returns);
Error wait_for_stream(Runtime& state, Stream& stream);
// Says "not ready" and does the work in turns, so that a loop that polls soon ends.
Error query(Runtime& state, StreamPosition& position, const VectorClock& clock);

// Each of these returns the error for a call that a capture forbids, and invalidates that capture.

// Any use of the stream.
Error check_capture(Runtime& state, const Stream& stream);
// A call that could wait for the whole device, such as cudaMalloc.
Error check_unsafe_call(Runtime& state);

}  // namespace gpulab::cudart
