<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Histogram">
  <syllabus week="6" needs="reduce" teaches="Atomics, and private copies that take the contention away."/>
  <code header="histogram.hpp" student-files="README.md ../cuda_check.cuh"/>

  <function name="histogram" serial="serial.cpp" diagnosis="diagnosis.cpp" memory="device" work="n" unit="bytes" bytes="n">
    <input name="bytes" type="uint8" count="n" from="least" to="most"/>
    <scalar name="n" type="size"/>
    <output name="bins" type="uint32" count="256"/>
    <scalar name="least" type="uint8" default="0" passed="false"/>
    <scalar name="most" type="uint8" default="255" passed="false"/>
  </function>

  <!-- One case has over 2 GiB of bytes. -->
  <limits memory-mib="4096"/>

  <correctness>
    <group name="basic" title="whole blocks" marks="16">
      <case shape="n=1024"/>
      <case shape="n=8192"/>
      <case shape="n=4096" secret="true"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="12">
      <case shape="n=0" trivial="true"/>
      <case shape="n=1"/>
      <case shape="n=1000"/>
      <case shape="n=20011"/>
      <case shape="n=33" secret="true"/>
      <case shape="n=1025" secret="true"/>
    </group>
    <group name="skewed" title="bytes that are alike" marks="10">
      <case shape="n=5000,least=255,most=255"/>
      <case shape="n=3001,least=97,most=100"/>
      <case shape="n=70001,least=0,most=0" secret="true" size="medium"/>
    </group>
    <group name="large" title="large arrays" marks="12">
      <case shape="n=1000003" size="medium"/>
      <case shape="n=40000003" secret="true" size="large"/>
      <case shape="n=2148000007" size="large" only-on="gpu"/>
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
    <timed device="gpu" shape="n=268435456"/>
    <timed device="cpu" shape="n=8388608"/>
    <timed device="simulator" shape="n=4194304" scale="64"/>
    <sweep device="gpu" shape="n=262144|4194304|67108864"/>
    <sweep device="cpu simulator" shape="n=16384|131072|1048576"/>
  </performance>

  <milestone title="Whole blocks" groups="basic"/>
  <milestone title="Any size, and any bytes" groups="awkward skewed large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="n=20011"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="plain" plain="true"/>
    <baseline name="cub" only-on="gpu"/>
    <style name="grid_stride" plain="true"/>
    <style name="wide_blocks" plain="true"/>
  </backend>
  <backend name="openmp">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
