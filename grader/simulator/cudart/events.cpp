// The calls for events.
#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

template <typename Work>
Error with_event(Handle event, const Work& work) {
  return serve([&](Runtime& state) {
    const auto found = state.events.find(event);
    return found != state.events.end() ? work(state, found->second) : Error::invalid_handle;
  });
}

bool is_in_capture(const Event& event) { return event.capture && event.capture->graph; }

// The host cannot wait for an event that stands for nodes of a graph.
Error refuse_captured(const Event& event) {
  if (!is_in_capture(event)) return Error::invalid_value;
  event.capture->is_invalid = true;
  return Error::captured_event;
}

// The stream joins the event's capture.
Error wait_in_capture(Stream& stream, const Event& event) {
  if (stream.is_legacy || (stream.capture && stream.capture != event.capture)) {
    event.capture->is_invalid = true;
    return stream.is_legacy ? Error::capture_implicit : Error::capture_merge;
  }
  if (!stream.capture) stream.captured_nodes.clear();
  stream.capture = event.capture;
  stream.captured_nodes.insert(stream.captured_nodes.end(), event.captured_nodes.begin(),
                               event.captured_nodes.end());
  return Error::success;
}

}  // namespace

EXPORT Error cudaEventCreateWithFlags(Handle* event, unsigned flags) {
  return serve([&](Runtime& state) {
    constexpr unsigned disable_timing = 2;
    if (flags > 7 || give(event, state.new_handle()) != Error::success) return Error::invalid_value;
    state.events[*event].is_timed = (flags & disable_timing) == 0;
    return Error::success;
  });
}

EXPORT Error cudaEventCreate(Handle* event) { return cudaEventCreateWithFlags(event, 0); }

EXPORT Error cudaEventDestroy(Handle event) {
  return serve([&](Runtime& state) {
    return state.events.erase(event) > 0 ? Error::success : Error::invalid_handle;
  });
}

EXPORT Error cudaEventRecord(Handle handle, Handle stream_handle) {
  return with_event(handle, [&](Runtime& state, Event& event) {
    Stream* stream = state.stream(stream_handle);
    if (stream == nullptr) return Error::invalid_handle;
    Error error = check_capture(state, *stream);
    if (!stream->capture && error == Error::success) {
      event.nanoseconds = std::make_shared<double>();
      const bool is_idle = !state.queue().has_pending_work(clock_of_next(state, *stream));
      error =
          submit(state, *stream, NodeType::empty,
                 {.perform = [&state, time = event.nanoseconds] { *time = state.nanoseconds(); }},
                 is_idle ? Then::starts_it : Then::returns);
    }
    if (error == Error::success)
      static_cast<StreamPosition&>(event) = {stream->clock, stream->capture,
                                             stream->captured_nodes};
    return error;
  });
}
EXPORT_PTSZ(cudaEventRecord)
EXPORT_AS(cudaEventRecord, cudaEventRecordWithFlags)
EXPORT_PTSZ(cudaEventRecordWithFlags)

// It waits for the event's latest record, and not for one that comes later.
EXPORT Error cudaStreamWaitEvent(Handle stream_handle, Handle handle) {
  return with_event(handle, [&](Runtime& state, const Event& event) {
    Stream* stream = state.stream(stream_handle);
    if (stream == nullptr) return Error::invalid_handle;
    if (is_in_capture(event)) return wait_in_capture(*stream, event);
    if (stream->capture && event.nanoseconds) {
      stream->capture->is_invalid = true;
      return Error::capture_isolation;
    }
    VectorClock clock = clock_of_next(state, *stream);
    clock.join(event.clock);
    advance(state, *stream, std::move(clock));
    return Error::success;
  });
}
EXPORT_PTSZ(cudaStreamWaitEvent)

EXPORT Error cudaEventSynchronize(Handle handle) {
  return with_event(handle, [](Runtime& state, const Event& event) {
    return event.capture ? refuse_captured(event) : state.wait(event.clock);
  });
}

EXPORT Error cudaEventQuery(Handle handle) {
  return with_event(handle, [](Runtime& state, Event& event) {
    return event.capture ? refuse_captured(event) : query(state, event, event.clock);
  });
}

// If the second event has happened, the first is taken to have happened too.
EXPORT Error cudaEventElapsedTime(float* milliseconds, Handle start, Handle end) {
  return with_event(start, [&](Runtime& state, const Event& first) {
    if (!state.events.contains(end)) return Error::invalid_handle;
    Event& second = state.events[end];
    if (!first.is_timed || !second.is_timed || !first.nanoseconds || !second.nanoseconds)
      return Error::invalid_handle;
    if (const Error error = query(state, second, second.clock); error != Error::success)
      return error;
    state.finish(first.clock);
    return give(milliseconds,
                static_cast<float>(std::abs(*second.nanoseconds - *first.nanoseconds) / 1e6));
  });
}
EXPORT_AS(cudaEventElapsedTime, cudaEventElapsedTime_v2)

}  // namespace gpulab::cudart
