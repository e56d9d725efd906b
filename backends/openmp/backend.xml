<?xml version="1.0" encoding="UTF-8"?>
<backend format="1" title="OpenMP">
  <detect fallback="true"/>

  <build compiler="g++" sources=".cpp .cc .cxx .c" packages="libomp-19-dev" fix="sudo apt-get install g++">
    <flags>-std=c++20 -march=native -fopenmp -foffload=disable</flags>
    <!-- A square root that may set errno keeps its loop from being vectorised. -->
    <flags when="optimised">-O3 -fno-math-errno</flags>
    <flags when="debug">-Og -fsanitize=address -fsanitize=undefined -static-libasan -static-libubsan -no-pie</flags>
    <!-- An empty array may well have a null pointer, so what is done with one is left alone. -->
    <flags when="debug">-fno-sanitize=null -fno-sanitize=nonnull-attribute -fno-sanitize=pointer-overflow -fno-sanitize=vptr</flags>
    <!-- LLVM's OpenMP runtime takes the place of GCC's, because its Archer tells ThreadSanitizer what OpenMP orders. -->
    <flags when="races">-Og -fno-tree-dce -fno-tree-dse -fsanitize=thread -static-libtsan -no-pie -rdynamic</flags>
    <flags when="races">-Wl,--push-state,--no-as-needed -l:libomp.so.5 -Wl,--pop-state</flags>
    <!-- With DWARF 5, addr2line can give a line the name of the file that included it. -->
    <flags>-gdwarf-4</flags>
    <!-- These keep each call at its own address, so that a stack names the right line. -->
    <flags>-fno-optimize-sibling-calls -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf</flags>
    <make c-compiler="gcc"/>
    <hints file="../hints.xml"/>
  </build>

  <run probe="probe.cpp">
    <device kind="cpu"/>
    <variable name="OMP_NUM_THREADS" value="{cores}"/>
    <variable name="OMP_PROC_BIND" value="true" when="timed"/>
    <!-- Untimed runs share the cores, where a thread that spins holds up the one it waits for. -->
    <variable name="OMP_WAIT_POLICY" value="passive" when="untimed"/>
  </run>

  <faults classes="allocation" host-allocation-kib="16"/>
</backend>
