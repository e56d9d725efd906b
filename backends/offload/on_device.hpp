// GCC runs an offloaded region on the host, without a word, whenever it cannot use a device. This
// asks a region where it really is.
#pragma once

#ifndef GPULAB_ON_GPU
inline bool regions_run_on_device() { return false; }
#elif defined(_OPENACC)
#include <openacc.h>

inline bool regions_run_on_device() {
  int on_device = 0;
#pragma acc parallel num_gangs(1) copyout(on_device)
  on_device = acc_on_device(acc_device_not_host);
  return on_device != 0;
}
#else
#include <omp.h>

inline bool regions_run_on_device() {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return on_host == 0;
}
#endif
