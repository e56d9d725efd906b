<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="k-d tree">
  <syllabus week="14" needs="scan bitonic" teaches="Building a tree level by level, with sorts and scans."/>

  <!-- In your own copy of this lab, change a value, and the published solutions no longer pass. -->
  <parameter name="first-axis" value="x"/>  <!-- or y -->

  <code header="kdtree.hpp" adapter="adapter.cpp" plugin="generator.cpp checker.cpp violations.cpp"
        student-files="README.md tree.svg main.cpp tree_text.hpp ../lab_files.hpp"/>

  <limits small-seconds="2" medium-seconds="5" large-seconds="15" memory-mib="2048" cores="4"/>

  <!-- A shape gives n, the leaf size (8 unless it says otherwise) and the kind of points (uniform in
       the unit square unless it says otherwise). A trivial case is right with the points in any order. -->
  <correctness>
    <!-- The first three groups are steps on the way to a full tree: no split, one, and three. -->
    <group name="bounds" title="the bounds" marks="2">
      <case shape="n=8,leaf=8" trivial="true"/>
      <case shape="n=300,leaf=300" secret="true" trivial="true"/>
    </group>

    <group name="root" title="the root's split" marks="3">
      <case shape="n=8,leaf=4"/>
      <case shape="n=8192,leaf=4096" secret="true" size="medium"/>
    </group>

    <group name="level" title="the second level" marks="3">
      <case shape="n=16,leaf=4"/>
      <case shape="n=8192,leaf=2048" secret="true" size="medium"/>
    </group>

    <group name="basic" title="full trees" marks="8">
      <case shape="n=8,leaf=2"/>
      <case shape="n=1024,leaf=8"/>
      <case shape="n=64,leaf=4" secret="true"/>
      <case shape="n=512,leaf=16" secret="true"/>
      <case shape="n=8192,leaf=128" size="medium"/>
    </group>

    <group name="awkward" title="awkward sizes" marks="14">
      <case shape="n=0" trivial="true"/>
      <case shape="n=1" trivial="true"/>
      <case shape="n=13,leaf=3"/>
      <case shape="n=100,leaf=1"/>
      <case shape="n=7,leaf=7" secret="true" trivial="true"/>
      <case shape="n=9,leaf=8" secret="true"/>
      <case shape="n=2101,leaf=65"/>
      <case shape="n=10001,leaf=2500" secret="true" size="medium"/>
      <!-- The indexes of the timed case, in a tree of one split. -->
      <case shape="n=4194304,leaf=2097152" secret="true" size="large"/>
    </group>

    <group name="edge" title="awkward points" marks="12">
      <case shape="n=128,points=negative"/>
      <case shape="n=256,points=mixed"/>
      <case shape="n=256,leaf=2,points=grid"/>
      <case shape="n=64,points=equal" trivial="true"/>
      <case shape="n=128,leaf=4,points=collinear" secret="true"/>
      <case shape="n=128,leaf=4,points=extremes" secret="true"/>
      <case shape="n=64,leaf=1,points=diagonal" secret="true"/>
      <case shape="n=8192,leaf=64,points=grid" size="medium"/>
    </group>

    <group name="large" title="large inputs" marks="8">
      <case shape="n=70001,leaf=32" size="large"/>
      <case shape="n=262144,leaf=8,points=mixed" size="large" secret="true"/>
      <case shape="n=200003,leaf=100,points=clusters" size="large" secret="true"/>
    </group>
  </correctness>

  <!-- The floor lies between kernels that only copy and one device sort of the points. It is low
       because a host that recurses, and has the device sort, is a valid solution. -->
  <technique device-work-floor="0.02"/>

  <error-handling marks="20" classes="device allocation transfer launch" silent-share="0.5"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" zero-at-naive="16" advice="Milestone 7 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=4194304,leaf=8"/>
    <timed device="cpu" shape="n=524288,leaf=8"/>
    <timed device="cpu" backend="opencl" shape="n=65536,leaf=8"/>
    <timed device="simulator" shape="n=131072,leaf=8" scale="43" growth="32"/>
    <sweep device="gpu" shape="n=16384|65536|262144|1048576|4194304,leaf=8"/>
    <sweep device="cpu simulator" shape="n=1024|4096|16384|65536,leaf=8"/>
  </performance>

  <milestone title="The bounds" groups="bounds"/>
  <milestone title="The root's split" groups="root"/>
  <milestone title="The second level" groups="level"/>
  <milestone title="Full trees" groups="basic"/>
  <milestone title="Awkward sizes, awkward points and large inputs" groups="awkward edge large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="n=200,leaf=4,points=clusters"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="host_recursion"/>
    <style name="plain"/>
    <style name="nodes_on_host" plain="true"/>
    <style name="cub_sort" plain="true"/>
    <style name="nodes_on_device" plain="true"/>
  </backend>
  <backend name="opencl">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
  <backend name="openmp">
    <rung name="serial" folder="serial"/>
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="by_levels"/>
    <style name="plain"/>
  </backend>
</assignment>
