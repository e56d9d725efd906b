<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Reduction">
  <syllabus week="4" needs="transpose" teaches="Trees in shared memory, warp divergence and shuffles."/>
  <code header="reduce.hpp" student-files="README.md ../cuda_check.cuh"/>

  <function name="reduce_sum" serial="serial.cpp" diagnosis="diagnosis.cpp" memory="device" work="n" unit="values" bytes="4*n">
    <input name="values" type="int32" count="n" from="least" to="most"/>
    <scalar name="n" type="size"/>
    <output name="total" type="int64" count="1"/>
    <scalar name="least" type="int32" default="-1000" passed="false"/>
    <scalar name="most" type="int32" default="3000" passed="false"/>
  </function>

  <correctness>
    <group name="basic" title="whole blocks" marks="16">
      <case shape="n=1024"/>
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
    <group name="extreme" title="sums that pass 32 bits" marks="10">
      <case shape="n=2048,least=2147000000,most=2147483647"/>
      <case shape="n=777,least=-2147483648,most=-2147000000"/>
      <case shape="n=5000,least=-2147483648,most=2147483647" secret="true"/>
    </group>
    <group name="large" title="large arrays" marks="10">
      <case shape="n=1000003" size="medium"/>
      <case shape="n=600011,least=2147000000,most=2147483647" secret="true" size="medium"/>
      <case shape="n=40000003" secret="true" size="large"/>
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
    <timed device="gpu" shape="n=134217728"/>
    <timed device="gpu" backend="opencl" shape="n=67108864" clock="kernels"/>
    <timed device="cpu" shape="n=4194304"/>
    <timed device="simulator" shape="n=2097152" scale="64"/>
    <sweep device="gpu" shape="n=65536|1048576|16777216"/>
    <sweep device="cpu simulator" shape="n=16384|131072|1048576"/>
  </performance>

  <milestone title="Whole blocks" groups="basic"/>
  <milestone title="Any size, and any values" groups="awkward extreme large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="n=3000"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="plain" plain="true"/>
    <baseline name="cub" only-on="gpu"/>
    <style name="long_indices" plain="true"/>
    <style name="dynamic_shared" plain="true"/>
  </backend>
  <backend name="opencl">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
  <backend name="openmp">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
