<?xml version="1.0" encoding="UTF-8"?>
<backend format="1" title="OpenCL" offloads="true">
  <detect texts="CL/cl CL/opencl"/>

  <build compiler="g++" sources=".cpp .cc .cxx .c"
         packages="ocl-icd-opencl-dev pocl-opencl-icd oclgrind"
         fix="sudo apt-get install g++ ocl-icd-opencl-dev">
    <flags>-std=c++20 -fopenmp -foffload=disable -Wno-deprecated-declarations</flags>
    <flags when="optimised">-O3</flags>
    <flags when="debug">-Og -fsanitize=address -fsanitize=undefined -static-libasan -static-libubsan -no-pie</flags>
    <!-- An empty array may well have a null pointer, so what is done with one is left alone. -->
    <flags when="debug">-fno-sanitize=null -fno-sanitize=nonnull-attribute -fno-sanitize=pointer-overflow -fno-sanitize=vptr</flags>
    <!-- With DWARF 5, addr2line can give a line the name of the file that included it. -->
    <flags>-gdwarf-4</flags>
    <!-- These keep each call at its own address, so that a stack names the right line. -->
    <flags>-fno-optimize-sibling-calls -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf</flags>
    <link>-lOpenCL</link>
    <make c-compiler="gcc"/>
    <hints file="../hints.xml"/>
  </build>

  <run probe="probe.cpp" warm-up-seconds="5" oclgrind="true">
    <device kind="gpu" select="CUDA_VISIBLE_DEVICES" fix="Install your GPU maker's OpenCL driver."/>
    <device kind="cpu" provisional="true" fix="sudo apt-get install pocl-opencl-icd">
      <!-- PoCL gets some correct loops with barriers wrong, but only once Clang has optimised them. -->
      <unoptimised variable="POCL_EXTRA_BUILD_FLAGS" value="-cl-opt-disable"/>
    </device>
    <device-nodes pattern="/dev/nvidia*"/>
    <device-nodes pattern="/dev/dri"/>
    <device-nodes pattern="/dev/kfd"/>
    <mount path="/etc/OpenCL"/>
    <!-- Where GPU makers put their loaders and drivers. -->
    <mount path="/usr/local/cuda"/>
    <mount path="/usr/local/nvidia"/>
    <mount path="/opt/rocm"/>
    <variable name="OCL_ICD_FILENAMES"/>
    <variable name="OCL_ICD_VENDORS"/>
    <variable name="CUDA_VISIBLE_DEVICES"/>
    <variable name="CUDA_DEVICE_MAX_CONNECTIONS" value="1" when="untimed"/>
    <variable name="CUDA_CACHE_PATH" value="{cache}/nvidia"/>
    <variable name="POCL_CACHE_DIR" value="{cache}/pocl"/>
    <variable name="POCL_MAX_PTHREAD_COUNT" value="{cores}"/>
    <variable name="POCL_CPU_MAX_CU_COUNT" value="{cores}"/>
  </run>

  <faults classes="device allocation transfer launch"/>
</backend>
