<?xml version="1.0" encoding="UTF-8"?>
<backend format="1" title="CUDA" offloads="true">
  <detect extensions=".cu .hip" texts="hip/hip_runtime.h"/>

  <build compiler="nvcc" search="/usr/local/cuda/bin /opt/cuda/bin" sources=".cu .hip .cpp .cc .cxx .c"
         hooks="hooks.cu" architecture="sm_75"
         fix="Install NVIDIA's CUDA Toolkit, version 12 or 13, and put its bin folder on PATH.">
    <home arguments="--dryrun -E -x cu /dev/null" after="#$ _HERE_="/>
    <!-- The runtime must be shared, or the interposer cannot stand in front of it. -->
    <flags>-std=c++20 -g -arch=sm_{architecture} -cudart shared --no-compress</flags>
    <flags>--extended-lambda -Wno-deprecated-gpu-targets -Xcompiler -fopenmp,-foffload=disable</flags>
    <!-- nvcc spends its time on the C++ library's headers, and these flags halve them. The macro leaves out the
         special functions of <cmath>. -->
    <quick drop="-std=c++20 --extended-lambda"
           unless-words="__cplusplus span ranges concept requires consteval constinit numbers bit_cast thrust cub">
      -std=c++17 -D_GLIBCXX_BITS_SPECFUN_H
    </quick>
    <flags when="optimised">-O3 -lineinfo</flags>
    <flags when="debug">-G -Xcompiler -fsanitize=address,-fsanitize=undefined,-static-libasan,-static-libubsan,-no-pie</flags>
    <!-- An empty array may well have a null pointer, so what is done with one is left alone. -->
    <flags when="debug">-Xcompiler -fno-sanitize=null,-fno-sanitize=nonnull-attribute,-fno-sanitize=pointer-overflow,-fno-sanitize=vptr</flags>
    <!-- C++20 defines a left shift that overflows, so the quick flags must not make it a defect. -->
    <flags when="debug">-Xcompiler -fno-sanitize=shift-base</flags>
    <!-- With these two, the simulator can tell which host memory was never written. -->
    <flags when="debug">-Xcompiler -ftrivial-auto-var-init=pattern</flags>
    <flags when="debug">-Xlinker --export-dynamic-symbol=__sanitizer_install_malloc_and_free_hooks</flags>
    <!-- Before sm_80 these headers copy at once, so a missing wait would not show. -->
    <debug-architecture name="sm_80" headers="cuda_pipeline.h cuda_pipeline_primitives.h cuda/pipeline cuda/barrier
                                              cooperative_groups/memcpy_async.h"/>
    <!-- With DWARF 5, addr2line can give a line the name of the file that included it. -->
    <flags>-Xcompiler -gdwarf-4</flags>
    <!-- These keep each call at its own address, so that a stack names the right line. -->
    <flags>-Xcompiler -fno-optimize-sibling-calls,-fno-crossjumping,-fno-tree-tail-merge,-fno-ipa-icf</flags>
    <flags when="several-sources">-rdc=true</flags>
    <link headers="cublas.h cublas_v2.h">-lcublas</link>
    <link headers="cufft.h cufftXt.h">-lcufft</link>
    <link headers="curand.h">-lcurand</link>
    <link headers="cusparse.h cusparse_v2.h">-lcusparse</link>
    <link headers="cusolverDn.h cusolverSp.h">-lcusolver</link>
    <!-- For a whole program. Its Makefile's calls of g++ and gcc go through nvcc too. -->
    <make flags="-forward-unknown-to-host-compiler"
          drop="-arch=* -code=* --gpu-architecture=* --gpu-code=* --generate-code=* -cudart=* --cudart=*
                -ccbin=* --compiler-bindir=* -lcudart* -G --device-debug --compress-mode=* -dlto
                all-warnings cross-execution-space-call -std=gnu* -std=c[0-9]* */libcudart*
                */cmake_device_link.o --offload-arch=* --amdgpu-target=* -fgpu-rdc -munsafe-fp-atomics
                -xhip -lamdhip64 -lwb"
          drop-with-value="-arch -code -gencode --gpu-architecture --gpu-code --generate-code -cudart --cudart
                           -ccbin --compiler-bindir"/>
    <dialect compiler="hipcc" extension=".hip" header="hip/hip_runtime.h" as=".cu"/>
    <hints file="hints.xml"/>
    <hints file="../hints.xml"/>
  </build>

  <run probe="probe.cu" device-arrays="true" traces-late="true">
    <device kind="gpu" select="CUDA_VISIBLE_DEVICES" flags="-gencode arch=compute_{arch},code=sm_{arch}"
            fix="CUDA needs an NVIDIA GPU (Turing or later) and a driver that nvidia-smi shows."/>
    <device kind="simulator" provisional="true"/>
    <device-nodes pattern="/dev/nvidia*"/>
    <device-nodes pattern="/dev/dxg"/>
    <mount path="/usr/local/nvidia"/>
    <!-- The script `profile` needs these two to find Nsight Compute. -->
    <mount path="/opt/nvidia/nsight-compute"/>
    <variable name="CUDA_HOME" value="{toolkit}"/>
    <variable name="LD_LIBRARY_PATH" value="{toolkit}/lib64:{toolkit}/lib:{toolkit}/extras/CUPTI/lib64"/>
    <variable name="CUDA_VISIBLE_DEVICES"/>
    <variable name="CUDA_DEVICE_ORDER"/>
    <!-- A context with one queue to the GPU starts in half the time. -->
    <variable name="CUDA_DEVICE_MAX_CONNECTIONS" value="1" when="untimed"/>
  </run>

  <faults classes="device allocation transfer launch"/>
</backend>
