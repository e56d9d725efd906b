<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Prefix sums">
  <syllabus week="7" needs="reduce" teaches="Work efficiency, and combining the results of blocks."/>
  <code header="scan.hpp" student-files="README.md ../cuda_check.cuh"/>

  <function name="inclusive_scan" serial="serial.cpp" diagnosis="diagnosis.cpp" memory="device" work="n" unit="values" bytes="8*n">
    <input name="values" type="uint32" count="n" from="1" to="most"/>
    <output name="sums" type="uint32" count="n"/>
    <scalar name="n" type="size"/>
    <scalar name="most" type="uint32" default="1000" passed="false"/>
  </function>

  <correctness>
    <group name="basic" title="powers of two" marks="16">
      <case shape="n=256"/>
      <case shape="n=4096"/>
      <case shape="n=2048" secret="true"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="14">
      <case shape="n=0" trivial="true"/>
      <case shape="n=1" trivial="true"/>
      <case shape="n=1000"/>
      <case shape="n=9001"/>
      <case shape="n=33" secret="true"/>
      <case shape="n=1025" secret="true"/>
    </group>
    <group name="extreme" title="sums that wrap" marks="6">
      <case shape="n=3000,most=4294967295"/>
      <case shape="n=700,most=4294967295" secret="true"/>
    </group>
    <group name="large" title="large arrays" marks="14">
      <case shape="n=100003" size="medium"/>
      <case shape="n=1100009" secret="true" size="medium"/>
      <case shape="n=20000003" secret="true" size="large"/>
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

  <performance marks="20" advice="Milestone 4 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=67108864"/>
    <timed device="cpu" shape="n=4194304"/>
    <timed device="simulator" shape="n=1048576" scale="64"/>
    <sweep device="gpu" shape="n=65536|1048576|16777216"/>
    <sweep device="cpu simulator" shape="n=16384|131072|524288"/>
  </performance>

  <milestone title="Powers of two" groups="basic"/>
  <milestone title="Any size, and any values" groups="awkward extreme large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="n=5000"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="plain" plain="true"/>
    <baseline name="cub" only-on="gpu"/>
    <style name="copy_first" plain="true"/>
    <style name="two_arrays" plain="true"/>
  </backend>
  <backend name="openmp">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
