// Streams, events, and the calls that wait.
#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

template <typename Work>
Error with_stream(Handle stream, const Work& work) {
  return serve([&](Runtime& state) {
    return state.has_stream(stream) ? work(state) : Error::invalid_handle;
  });
}

template <typename Work>
Error with_event(Handle event, const Work& work) {
  return serve([&](Runtime& state) {
    const auto found = state.events.find(event);
    return found != state.events.end() ? work(state, found->second) : Error::invalid_handle;
  });
}

Handle new_handle(Runtime& state) { return state.last_handle += 16; }

}  // namespace

EXPORT Error cudaDeviceSynchronize() {
  return serve([](Runtime& state) { return state.wait(); });
}
EXPORT_AS(cudaDeviceSynchronize, cudaThreadSynchronize)

EXPORT Error cudaStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
  return serve([&](Runtime& state) {
    if (flags > 1 || give(stream, new_handle(state)) != Error::success) return Error::invalid_value;
    state.streams[*stream] = {flags, priority};
    return Error::success;
  });
}

EXPORT Error cudaStreamCreateWithFlags(Handle* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

EXPORT Error cudaStreamCreate(Handle* stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }

EXPORT Error cudaStreamDestroy(Handle stream) {
  return serve([&](Runtime& state) {
    return state.streams.erase(stream) > 0 ? Error::success : Error::invalid_handle;
  });
}

EXPORT Error cudaStreamGetFlags(Handle stream, unsigned* flags) {
  return with_stream(stream, [&](Runtime& state) {
    return give(flags, state.streams.contains(stream) ? state.streams[stream].first : 0);
  });
}
EXPORT_PTSZ(cudaStreamGetFlags)

EXPORT Error cudaStreamGetPriority(Handle stream, int* priority) {
  return with_stream(stream, [&](Runtime& state) {
    return give(priority, state.streams.contains(stream) ? state.streams[stream].second : 0);
  });
}
EXPORT_PTSZ(cudaStreamGetPriority)

EXPORT Error cudaStreamIsCapturing(Handle stream, int* status) {
  return with_stream(stream, [&](Runtime&) { return give(status, 0); });
}
EXPORT_PTSZ(cudaStreamIsCapturing)

// Asking whether the work is done also does the work, so a loop that polls ends soon.
EXPORT Error cudaStreamSynchronize(Handle stream) {
  return with_stream(stream, [](Runtime& state) { return state.wait(); });
}
EXPORT_PTSZ(cudaStreamSynchronize)
EXPORT_AS(cudaStreamSynchronize, cudaStreamQuery)
EXPORT_AS(cudaStreamSynchronize, cudaStreamQuery_ptsz)

// There is one queue, which keeps the order of all work, so every such wait is already satisfied.
EXPORT Error cudaStreamWaitEvent(Handle stream, Handle event) {
  return with_stream(stream, [&](Runtime& state) {
    return state.events.contains(event) ? Error::success : Error::invalid_handle;
  });
}
EXPORT_PTSZ(cudaStreamWaitEvent)

// The function is run at once, because the host may wait for it in a way that the runtime cannot
// see.
EXPORT Error cudaLaunchHostFunc(Handle stream, void (*function)(void*), void* data) {
  return with_stream(stream, [&](Runtime& state) {
    state.enqueue([=] { function(data); });
    state.drain();
    return Error::success;
  });
}
EXPORT_PTSZ(cudaLaunchHostFunc)

EXPORT Error cudaStreamAddCallback(Handle stream, void (*function)(Handle, Error, void*),
                                   void* data) {
  return with_stream(stream, [&](Runtime& state) {
    function(stream, state.wait(), data);
    return Error::success;
  });
}
EXPORT_PTSZ(cudaStreamAddCallback)

EXPORT Error cudaEventCreateWithFlags(Handle* event, unsigned flags) {
  return serve([&](Runtime& state) {
    constexpr unsigned disable_timing = 2;
    if (flags > 7 || give(event, new_handle(state)) != Error::success) return Error::invalid_value;
    state.events[*event] = std::make_shared<Event>(Event{(flags & disable_timing) == 0});
    return Error::success;
  });
}

EXPORT Error cudaEventCreate(Handle* event) { return cudaEventCreateWithFlags(event, 0); }

EXPORT Error cudaEventDestroy(Handle event) {
  return serve([&](Runtime& state) {
    return state.events.erase(event) > 0 ? Error::success : Error::invalid_handle;
  });
}

EXPORT Error cudaEventRecord(Handle event, Handle stream) {
  return with_event(event, [&](Runtime& state, const std::shared_ptr<Event>& recorded) {
    if (!state.has_stream(stream)) return Error::invalid_handle;
    state.enqueue([&state, recorded] { recorded->nanoseconds = state.nanoseconds(); });
    return Error::success;
  });
}
EXPORT_PTSZ(cudaEventRecord)
EXPORT_AS(cudaEventRecord, cudaEventRecordWithFlags)
EXPORT_AS(cudaEventRecord, cudaEventRecordWithFlags_ptsz)

EXPORT Error cudaEventSynchronize(Handle event) {
  return with_event(event, [](Runtime& state, const auto&) { return state.wait(); });
}
EXPORT_AS(cudaEventSynchronize, cudaEventQuery)

EXPORT Error cudaEventElapsedTime(float* milliseconds, Handle start, Handle end) {
  return with_event(start, [&](Runtime& state, const std::shared_ptr<Event>& first) {
    state.drain();
    if (!state.events.contains(end)) return Error::invalid_handle;
    const Event& second = *state.events[end];
    if (!first->is_timed || !second.is_timed || !first->nanoseconds || !second.nanoseconds) {
      return Error::invalid_handle;
    }
    return give(milliseconds,
                static_cast<float>((*second.nanoseconds - *first->nanoseconds) / 1e6));
  });
}
EXPORT_AS(cudaEventElapsedTime, cudaEventElapsedTime_v2)

}  // namespace gpulab::cudart
