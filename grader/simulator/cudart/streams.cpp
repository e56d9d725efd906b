#include "simulator/cudart/streams.hpp"

#include "simulator/cudart/operations.hpp"

namespace gpulab::cudart {

using protocol::Queue;

VectorClock clock_of_next(Runtime& state, const Stream& stream) {
  VectorClock clock = stream.clock;
  if (stream.is_legacy) clock.join(state.blocking_work);
  if (stream.kind != Queue::non_blocking_stream) clock.join(state.legacy_stream().clock);
  return clock;
}

void advance(Runtime& state, Stream& stream, VectorClock clock) {
  if (stream.kind != Queue::non_blocking_stream) state.blocking_work.join(clock);
  stream.clock = std::move(clock);
}

Error submit(Runtime& state, Stream& stream, NodeType type, Operation operation, Then then) {
  if (const Error error = check_capture(state, stream); error != Error::success) return error;
  if (stream.capture) {
    stream.captured_nodes = {
        stream.capture->graph->add(type, std::move(operation), stream.captured_nodes).index};
    return Error::success;
  }
  operation.about.queue = stream.kind;
  advance(state, stream,
          state.enqueue(std::move(operation), stream.timeline, clock_of_next(state, stream)));
  if (then == Then::starts_it) state.start(stream.clock);
  return then == Then::waits ? state.wait(stream.clock) : Error::success;
}

Error wait_for_stream(Runtime& state, Stream& stream) {
  if (const Error error = check_capture(state, stream); error != Error::success) return error;
  if (!stream.capture) return state.wait(clock_of_next(state, stream));
  stream.capture->is_invalid = true;
  return Error::capture_unsupported;
}

Error query(Runtime& state, StreamPosition& position, const VectorClock& clock) {
  position.was_queried = !position.was_queried && state.queue().has_pending_work(clock);
  return position.was_queried ? Error::not_ready : state.wait(clock);
}

// The function runs at once, because the host may wait for it in a way that the runtime cannot see.
// For the same reason, the host then counts as having waited for the stream.
Operation host_function(std::function<void()> function) {
  return {.perform = std::move(function), .is_host_function = true};
}

EXPORT Error cudaDeviceSynchronize() {
  return serve([](Runtime& state) {
    Error error = Error::success;
    for (const auto& [handle, stream] : state.streams) {
      if (!stream.capture) continue;
      stream.capture->is_invalid = true;
      error = Error::capture_unsupported;
    }
    return error == Error::success ? state.wait_for_device() : error;
  });
}
EXPORT_AS(cudaDeviceSynchronize, cudaThreadSynchronize)

EXPORT Error cudaStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
  return serve([&](Runtime& state) {
    if (flags > 1 || give(stream, state.new_handle()) != Error::success)
      return Error::invalid_value;
    state.streams[*stream] = {{},
                              flags == 1 ? Queue::non_blocking_stream : Queue::stream,
                              false,
                              priority,
                              state.queue().new_timeline()};
    return Error::success;
  });
}

EXPORT Error cudaStreamCreateWithFlags(Handle* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

EXPORT Error cudaStreamCreate(Handle* stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }

// It does not wait for the stream's work.
EXPORT Error cudaStreamDestroy(Handle stream) {
  return serve([&](Runtime& state) {
    return stream > per_thread_handle && state.streams.erase(stream) > 0 ? Error::success
                                                                         : Error::invalid_handle;
  });
}

EXPORT Error cudaStreamGetFlags(Handle handle, unsigned* flags) {
  return with_stream(handle, [&](Runtime&, const Stream& stream) {
    return give(flags, stream.kind == Queue::non_blocking_stream ? 1 : 0);
  });
}
EXPORT_PTSZ(cudaStreamGetFlags)

EXPORT Error cudaStreamGetPriority(Handle handle, int* priority) {
  return with_stream(
      handle, [&](Runtime&, const Stream& stream) { return give(priority, stream.priority); });
}
EXPORT_PTSZ(cudaStreamGetPriority)

// A stream's attributes only tune a real GPU.
EXPORT Error cudaStreamSetAttribute(Handle handle) {
  return with_stream(handle, [](Runtime&, const Stream&) { return Error::success; });
}
EXPORT_PTSZ(cudaStreamSetAttribute)

EXPORT Error cudaStreamSynchronize(Handle handle) { return with_stream(handle, wait_for_stream); }
EXPORT_PTSZ(cudaStreamSynchronize)

EXPORT Error cudaStreamQuery(Handle handle) {
  return with_stream(handle, [](Runtime& state, Stream& stream) {
    return stream.capture ? wait_for_stream(state, stream)
                          : query(state, stream, clock_of_next(state, stream));
  });
}
EXPORT_PTSZ(cudaStreamQuery)

EXPORT Error cudaLaunchHostFunc(Handle handle, void (*function)(void*), void* data) {
  return with_stream(handle, [&](Runtime& state, Stream& stream) {
    return submit(state, stream, NodeType::host, host_function([=] { function(data); }));
  });
}
EXPORT_PTSZ(cudaLaunchHostFunc)

EXPORT Error cudaStreamAddCallback(Handle handle, void (*function)(Handle, Error, void*),
                                   void* data) {
  return with_stream(handle, [&](Runtime& state, Stream& stream) {
    const Error status = wait_for_stream(state, stream);
    if (stream.capture) return status;
    function(handle, status, data);
    return Error::success;
  });
}
EXPORT_PTSZ(cudaStreamAddCallback)

}  // namespace gpulab::cudart
