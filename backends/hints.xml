<?xml version="1.0" encoding="UTF-8"?>
<!-- Advice for compile errors on any back end. The first hint whose text is in the log is shown. -->
<hints>
  <hint match="windows.h: No such file|Windows.h: No such file|conio.h: No such file|tchar.h: No such file|intrin.h: No such file">
    That header exists only on Windows, and gpulab builds on Linux. Remove it; for timing, use
    std::chrono::steady_clock.
  </hint>
  <hint match="stdafx.h: No such file|pch.h: No such file">
    That is Visual Studio's precompiled header. Remove the include, and include what you use.
  </hint>
  <hint match="OpenCL/opencl.h: No such file|OpenCL/cl.h: No such file">
    That is the header's name on macOS. On Linux it is CL/cl.h.
  </hint>
  <hint match="missing separator">
    In a Makefile, the commands under a target must start with a tab, not with spaces.
  </hint>
  <hint match="No rule to make target" labs-only="true">
    The Makefile needs a file that was not submitted. Only sources and Makefiles are taken, and on
    Linux letter case matters.
  </hint>
  <hint match="does not appear to contain CMakeLists.txt" labs-only="true">
    Only sources and Makefiles are taken, so have the Makefile call the compiler, and not CMake.
  </hint>
  <hint match="make must build a program" labs-only="true">
    Make that program the Makefile's first target, or a part of it, so that a plain `make` builds it.
  </hint>
  <hint match="undefined reference to `main'" labs-only="true">
    This lab is a whole program, so one of your files must define main().
  </hint>
  <hint match="No such file or directory" labs-only="true">
    If the file is yours, submit it too, and check its spelling: on Linux, letter case matters and
    folders are separated by /, never by a backslash.
  </hint>
  <hint match="multiple definition of" labs-only="true">
    Every source file in the folder is built. Remove spare copies of your solution, and mark
    functions that a header defines as inline.
  </hint>
  <hint match="undefined reference to" labs-only="true">
    A function is called but not defined. Define all the functions that the lab's header declares,
    with exactly its parameter types, outside any namespace and not static.
  </hint>
</hints>
