<?xml version="1.0" encoding="UTF-8"?>
<backend format="1" needs-driver="true" title="OpenMP target" offloads="true">
  <detect phrase="#pragma omp target"/>

  <build compiler="g++" sources=".cpp .cc .cxx .c" hooks="../offload/omp_hooks.cpp" fix="sudo apt-get install g++">
    <flags>-std=c++20 -march=native -fopenmp</flags>
    <flags when="optimised">-O3 -fno-math-errno</flags>
    <!-- On the host, the hooks answer this in the compiler's place. -->
    <flags when="debug">-foffload=disable -fno-builtin-omp_is_initial_device</flags>
    <flags when="debug">-Og -fsanitize=address -fsanitize=undefined -static-libasan -static-libubsan -no-pie</flags>
    <!-- An empty array may well have a null pointer, so what is done with one is left alone. -->
    <flags when="debug">-fno-sanitize=null -fno-sanitize=nonnull-attribute -fno-sanitize=pointer-overflow -fno-sanitize=vptr</flags>
    <!-- With DWARF 5, addr2line can give a line the name of the file that included it. -->
    <flags>-gdwarf-4</flags>
    <!-- These keep each call at its own address, so that a stack names the right line. -->
    <flags>-fno-optimize-sibling-calls -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf</flags>
    <link>-Wl,--no-as-needed -lgomp</link>
    <hints file="../hints.xml"/>
  </build>

  <run probe="../offload/probe.cpp" warm-up-seconds="5">
    <!-- The driver checks the PTX when it loads it, so a ptxas of any age is left out of the build. -->
    <device kind="gpu"
            flags="-DGPULAB_ON_GPU -foffload=nvptx-none -foffload-options=-lm -foffload-options=nvptx-none=-misa=sm_75
                   -foffload-options=nvptx-none=-Wa,--no-verify -no-pie -fcf-protection=none -fno-stack-protector"
            fix="You need an NVIDIA GPU, and GCC's offloading compiler for your version of g++. For g++ 12: sudo apt-get install gcc-12-offload-nvptx"/>
    <device kind="cpu" provisional="true" flags="-fno-builtin-omp_is_initial_device -foffload=disable"/>
    <device-nodes pattern="/dev/nvidia*"/>
    <mount path="/usr/local/nvidia"/>
    <!-- Else a build for the host would put its data on any GPU that the machine has. -->
    <variable name="OMP_TARGET_OFFLOAD" value="disabled" device="cpu"/>
    <variable name="CUDA_VISIBLE_DEVICES"/>
    <variable name="CUDA_CACHE_PATH" value="{cache}/nvidia"/>
    <variable name="OMP_NUM_THREADS" value="{cores}"/>
    <!-- Unbound, two threads may land on one core, where each spins while it waits for the other.
         With a GPU, binding would put the driver's threads on the main thread's core. -->
    <variable name="OMP_PROC_BIND" value="true" when="timed" device="cpu"/>
    <variable name="OMP_WAIT_POLICY" value="passive" when="untimed"/>
  </run>
</backend>
