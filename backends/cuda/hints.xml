<?xml version="1.0" encoding="UTF-8"?>
<hints>
  <hint match="cutil.h: No such file|cutil_inline.h: No such file|cutil_math.h: No such file">
    cutil.h came with the old CUDA SDK samples, not with CUDA. Remove it, and in place of
    CUDA_SAFE_CALL or cutilSafeCall compare each call's result with cudaSuccess.
  </hint>
  <hint match="helper_cuda.h: No such file|helper_functions.h: No such file|helper_timer.h: No such file|helper_math.h: No such file">
    helper_cuda.h and its relatives belong to NVIDIA's samples, not to CUDA. Remove the include, and
    in place of checkCudaErrors compare each call's result with cudaSuccess.
  </hint>
  <hint match="&quot;cudaThreadSynchronize&quot; is undefined|&quot;cudaThreadExit&quot; is undefined">
    CUDA 13 removed the cudaThread functions. Use cudaDeviceSynchronize for cudaThreadSynchronize,
    and cudaDeviceReset for cudaThreadExit.
  </hint>
  <hint match="&quot;__shfl&quot; is undefined|&quot;__shfl_down&quot; is undefined|&quot;__shfl_up&quot; is undefined|&quot;__shfl_xor&quot; is undefined|&quot;__ballot&quot; is undefined|&quot;__any&quot; is undefined|&quot;__all&quot; is undefined|without '.sync'">
    Warp shuffles and votes now name the threads that take part. Add _sync and a mask:
    __shfl_down(x, 1) becomes __shfl_down_sync(0xffffffff, x, 1).
  </hint>
  <hint match="texture is not a template|&quot;cudaBindTexture&quot; is undefined">
    CUDA 12 removed texture references. Use a texture object, or read through a const __restrict__
    pointer.
  </hint>
  <hint match="has no member &quot;clockRate&quot;|has no member &quot;memoryClockRate&quot;|has no member &quot;deviceOverlap&quot;|has no member &quot;computeMode&quot;|has no member &quot;kernelExecTimeoutEnabled&quot;">
    CUDA 13 removed this field of cudaDeviceProp. Ask cudaDeviceGetAttribute for it.
  </hint>
  <hint match="to &quot;cudaMemLocation&quot;">
    In CUDA 13 this call takes a location, such as cudaMemLocation{cudaMemLocationTypeDevice, 0}, and cudaMemPrefetchAsync takes flags (0) after it.
  </hint>
  <hint match="requires separate compilation mode">
    A kernel that launches kernels needs -rdc=true, and the simulator cannot run it. Launch from the host.
  </hint>
  <hint match="uses too much shared data">
    A kernel may declare at most 48 KiB of __shared__ memory. Use a smaller tile.
  </hint>
</hints>
