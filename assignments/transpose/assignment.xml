<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Matrix transpose">
  <syllabus week="2" needs="vecadd" teaches="Coalescing, shared memory and bank conflicts."/>
  <code header="transpose.hpp" student-files="README.md ../cuda_check.cuh"/>

  <function name="transpose" serial="serial.cpp" diagnosis="diagnosis.cpp" memory="device" work="rows*columns" unit="elements" bytes="8*rows*columns">
    <input name="in" type="float" count="rows*columns"/>
    <output name="out" type="float" count="rows*columns" compare="exact"/>
    <scalar name="rows" type="uint32"/>
    <scalar name="columns" type="uint32"/>
  </function>

  <correctness>
    <group name="basic" title="square matrices" marks="16">
      <case shape="rows=64,columns=64"/>
      <case shape="rows=128,columns=128" secret="true"/>
    </group>
    <group name="oblong" title="rectangular matrices" marks="12">
      <case shape="rows=32,columns=96"/>
      <case shape="rows=128,columns=64" secret="true"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="12">
      <case shape="rows=0,columns=5" trivial="true"/>
      <case shape="rows=1,columns=77" trivial="true"/>
      <case shape="rows=3,columns=5"/>
      <case shape="rows=67,columns=131"/>
      <case shape="rows=9,columns=0" secret="true" trivial="true"/>
      <case shape="rows=33,columns=31" secret="true"/>
    </group>
    <group name="large" title="large matrices" marks="10">
      <case shape="rows=70001,columns=3" size="medium"/>
      <case shape="rows=2,columns=70001" secret="true" size="medium"/>
      <case shape="rows=1001,columns=517" size="medium"/>
      <case shape="rows=5003,columns=4001" secret="true" size="large"/>
    </group>
  </correctness>

  <technique device-work-floor="0.05"/>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" advice="Milestone 4 of the hand-out says how to get faster.">
    <timed device="gpu" shape="rows=8192,columns=8192"/>
    <timed device="cpu" shape="rows=2048,columns=2048"/>
    <timed device="simulator" shape="rows=1024,columns=1024" scale="64"/>
    <sweep device="gpu" shape="rows=4096,columns=64|512|4096"/>
    <sweep device="cpu simulator" shape="rows=1024,columns=64|256|1024"/>
  </performance>

  <milestone title="Square matrices" groups="basic"/>
  <milestone title="Any size" groups="oblong awkward large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="rows=75,columns=139"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="plain" plain="true"/>
    <style name="long_indices" plain="true"/>
    <style name="flat_index" plain="true"/>
  </backend>
  <backend name="openmp">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
