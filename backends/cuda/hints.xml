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
  <hint match="&quot;unary_function&quot;|&quot;binary_function&quot;">
    CUDA 13 removed thrust::unary_function and thrust::binary_function. Remove that base class: a functor needs only its
    operator().
  </hint>
  <hint match="&gt;&quot; has no member &quot;get&quot;">
    CUDA 13 removed the member function get of thrust::tuple. Write thrust::get&lt;0&gt;(t) in place of t.get&lt;0&gt;().
  </hint>
  <hint match="float std::lerp(float, float, float)">
    C++20 has a function named lerp, and NVIDIA's helper_math.h defines another. Rename that one, or remove it. gpulab run
    can also compile as C++17, with --flags=-std=c++17.
  </hint>
  <hint match="Unsupported gpu architecture">
    This version of CUDA cannot compile for that architecture. CUDA 13 dropped every GPU older than sm_75, so choose sm_75
    or a later one.
  </hint>
  <hint match="requires .target sm_|incomplete type &quot;nvcuda::wmma::fragment">
    This code may need a newer GPU than it is compiled for: bfloat16, tf32 and cp.async all need sm_80. gpulab run takes the
    architecture as --arch sm_80. In a lab, the staff choose it.
  </hint>
  <hint match="nvToolsExt.h: No such file|cannot find -lnvToolsExt">
    CUDA 13 removed the old NVTX library. Include nvtx3/nvToolsExt.h, which needs no library, and remove -lnvToolsExt.
  </hint>
  <hint match="requires separate compilation mode">
    A kernel that launches kernels needs -rdc=true, and the simulator cannot run it. Launch from the host.
  </hint>
  <hint match="uses too much shared data">
    A kernel may declare at most 48 KiB of __shared__ memory. Use a smaller tile.
  </hint>
</hints>
