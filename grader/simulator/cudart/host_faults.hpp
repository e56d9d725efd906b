// The handlers for the signals that the host's own accesses raise.
#pragma once

namespace gpulab::cudart {

// Installs them. One reports a device pointer that the host dereferences, before the crash. Both
// serve the HostWatch.
void watch_host_faults();

// False if the program has replaced them with handlers of its own.
bool is_watching_host_faults();

}  // namespace gpulab::cudart
