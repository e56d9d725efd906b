<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Vector addition">
  <syllabus week="1" teaches="Launching a kernel, bounds checks and error checks; then streams."/>
  <code header="vecadd.hpp" student-files="README.md ../cuda_check.cuh"/>

  <function name="vector_add" serial="serial.cpp" diagnosis="diagnosis.cpp" work="n" unit="elements" bytes="12*n">
    <input name="a" type="float" count="n" from="-1000" to="1000"/>
    <input name="b" type="float" count="n" from="-1000" to="1000"/>
    <output name="sum" type="float" count="n" compare="exact"/>
    <scalar name="n" type="size"/>
  </function>

  <correctness>
    <group name="basic" title="whole blocks" marks="20">
      <case shape="n=1024"/>
      <case shape="n=4096"/>
      <case shape="n=2048" secret="true"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="20">
      <case shape="n=0" trivial="true"/>
      <case shape="n=1"/>
      <case shape="n=1000"/>
      <case shape="n=3001"/>
      <case shape="n=31" secret="true"/>
      <case shape="n=1025" secret="true"/>
    </group>
    <group name="large" title="large vectors" marks="10">
      <case shape="n=1000003" size="medium"/>
      <case shape="n=5000011" secret="true" size="large"/>
    </group>
  </correctness>

  <technique device-work-floor="0.05">
    <forbid name="CUB or Thrust" kernel="*cub::*"/>
  </technique>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" least-kernel-share="0" advice="Milestone 4 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=8388608"/>
    <timed device="cpu" shape="n=4194304"/>
    <timed device="simulator" shape="n=1048576" scale="8"/>
    <sweep device="gpu" shape="n=65536|1048576|16777216"/>
    <sweep device="cpu simulator" shape="n=16384|131072|1048576"/>
  </performance>

  <milestone title="Whole blocks" groups="basic"/>
  <milestone title="Any size" groups="awkward large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="n=5000"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="plain" plain="true"/>
    <style name="cleared_sum" plain="true"/>
    <style name="grid_stride" plain="true"/>
  </backend>
  <!-- With these two there is nothing to tune, so one solution is both references. -->
  <backend name="opencl">
    <rung name="naive" folder="opencl/handout"/>
    <rung name="handout"/>
  </backend>
  <backend name="openmp">
    <rung name="naive" folder="openmp/handout"/>
    <rung name="handout"/>
  </backend>
</assignment>
