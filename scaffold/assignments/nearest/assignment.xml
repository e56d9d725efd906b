<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="The nearest site">
  <code header="nearest.hpp" student-files="README.md"/>

  <!-- The header's arguments, in order. Scalars come from a case's shape, inputs are random, and
       outputs are compared with those of the serial solution. -->
  <function name="nearest_site" serial="serial.cpp" work="n*m" unit="pairs">
    <input name="points" type="float" count="2*n" from="-1" to="1"/>
    <scalar name="n" type="uint32"/>
    <input name="sites" type="float" count="2*m" from="-1" to="1"/>
    <scalar name="m" type="uint32"/>
    <output name="distances" type="float" count="n" compare="close" relative="1e-5"/>
  </function>

  <!-- A group's marks are shared among its cases. A trivial case is one that needs no work. -->
  <correctness>
    <group name="basic" title="round sizes" marks="30">
      <case shape="n=256,m=256"/>
      <case shape="n=4096,m=16"/>
      <case shape="n=512,m=768" secret="true"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="20">
      <case shape="n=0,m=1" trivial="true"/>
      <case shape="n=301,m=1"/>
      <case shape="n=77,m=515" secret="true"/>
      <!-- Each size large on its own, with little work, so that bugs of scale show with no GPU. -->
      <case shape="n=1048576,m=1" size="medium"/>
      <case shape="n=2,m=70001" secret="true" size="medium"/>
    </group>
  </correctness>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
  </safety>

  <!-- The serial solution runs on these in every round of timing. The simulator counts a small
       case, with `scale` times less work and `growth` times less data than the GPU's. -->
  <performance marks="20" advice="Milestone 3 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=1048576,m=8192"/>
    <timed device="cpu" shape="n=8192,m=2048"/>
    <timed device="simulator" shape="n=4096,m=1024" scale="2048" growth="256"/>
  </performance>

  <!-- The steps of the hand-out. A report says which are done. -->
  <milestone title="Round sizes and awkward sizes" groups="basic awkward"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
  <backend name="openmp">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
