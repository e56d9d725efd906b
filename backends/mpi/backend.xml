<?xml version="1.0" encoding="UTF-8"?>
<backend format="1" needs-driver="true" title="MPI">
  <detect texts="&lt;mpi.h&gt; &quot;mpi.h&quot;"/>

  <build compiler="mpicxx" keep-name="true" sources=".cpp .cc .cxx .c" hooks="hooks.cpp"
         packages="libopenmpi-dev openmpi-bin" fix="sudo apt-get install g++ libopenmpi-dev openmpi-bin">
    <flags>-std=c++20 -march=native -fopenmp-simd -DOMPI_SKIP_MPICXX</flags>
    <flags when="optimised">-O3 -fno-math-errno</flags>
    <flags when="debug">-Og -fsanitize=address -fsanitize=undefined -static-libasan -static-libubsan -no-pie</flags>
    <!-- An empty array may well have a null pointer, so what is done with one is left alone. -->
    <flags when="debug">-fno-sanitize=null -fno-sanitize=nonnull-attribute -fno-sanitize=pointer-overflow -fno-sanitize=vptr</flags>
    <!-- With DWARF 5, addr2line can give a line the name of the file that included it. -->
    <flags>-gdwarf-4</flags>
    <!-- These keep each call at its own address, so that a stack names the right line. -->
    <flags>-fno-optimize-sibling-calls -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf</flags>
    <hints file="../hints.xml"/>
  </build>

  <run probe="probe.cpp" sockets="true">
    <device kind="cpu"/>
    <mount path="/etc/openmpi"/>
    <!-- Answers are checked on four ranks whatever the machine has, so they take turns on its cores. -->
    <variable name="GPULAB_MPI_RANKS" value="4" when="untimed"/>
    <variable name="OMPI_MCA_mpi_yield_when_idle" value="1" when="untimed"/>
    <variable name="GPULAB_MPI_RANKS" value="{cores}" when="timed"/>
    <variable name="GPULAB_MPI_CORES" value="{cores}"/>
    <!-- One host, with shared memory in the working directory, and no looking for networks. -->
    <variable name="OMPI_MCA_plm" value="isolated"/>
    <variable name="OMPI_MCA_pml" value="ob1"/>
    <variable name="OMPI_MCA_btl" value="self,vader"/>
    <variable name="OMPI_MCA_osc" value="sm,pt2pt"/>
    <variable name="OMPI_MCA_btl_vader_backing_directory" value="{work}"/>
    <variable name="OMPI_MCA_osc_sm_backing_directory" value="{work}"/>
    <variable name="OMPI_MCA_btl_vader_single_copy_mechanism" value="none"/>
    <variable name="HWLOC_COMPONENTS" value="-gl,-opencl,-cuda,-nvml,-pci"/>
    <!-- The grader stops and resumes every rank itself, and reports crashes itself. -->
    <variable name="OMPI_MCA_ess_base_forward_signals" value="none"/>
    <variable name="OMPI_MCA_opal_signal" value=""/>
    <variable name="OMPI_ALLOW_RUN_AS_ROOT" value="1"/>
    <variable name="OMPI_ALLOW_RUN_AS_ROOT_CONFIRM" value="1"/>
  </run>

  <faults classes="allocation" host-allocation-kib="16"/>
</backend>
