<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Matrix product">
  <syllabus week="5" needs="transpose" teaches="Tiling in shared memory and in registers."/>
  <code header="matmul.hpp" adapter="adapter.cpp" plugin="checker.cpp"
        student-files="README.md main.cpp ../lab_files.hpp"/>

  <!-- As a share of the lengths of the row and the column that make an element. -->
  <tolerance name="error" value="2e-6"/>

  <!-- A shape gives n, and m and k if they differ from it. -->
  <correctness>
    <group name="basic" title="square matrices" marks="14">
      <case shape="n=64"/>
      <case shape="n=32" secret="true"/>
      <case shape="n=128" secret="true" size="medium"/>
    </group>
    <group name="oblong" title="rectangular matrices" marks="12">
      <case shape="m=32,n=64,k=96"/>
      <case shape="m=192,n=32,k=64" secret="true"/>
      <case shape="m=64,n=256,k=32" secret="true" size="medium"/>
      <!-- Each dimension large on its own, and the grid of the timed case, with little work. -->
      <case shape="m=70001,n=2,k=3" size="medium"/>
      <case shape="m=2,n=70001,k=3" secret="true" size="medium"/>
      <case shape="m=2,n=3,k=70001" secret="true" size="medium"/>
      <case shape="m=4096,n=4096,k=1" secret="true" size="medium"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="16">
      <case shape="m=0,n=5,k=3" trivial="true"/>
      <case shape="m=4,n=3,k=0" trivial="true"/>
      <case shape="m=3,n=5,k=7"/>
      <case shape="m=67,n=131,k=19"/>
      <case shape="m=1,n=1,k=301" secret="true"/>
      <case shape="m=130,n=33,k=1" secret="true"/>
      <case shape="m=7,n=0,k=2" secret="true" trivial="true"/>
      <case shape="m=129,n=65,k=75" secret="true" size="medium"/>
    </group>
    <group name="large" title="large matrices" marks="8">
      <case shape="m=301,n=257,k=263" size="large"/>
      <case shape="m=1000,n=515,k=333" size="large" secret="true"/>
    </group>
  </correctness>

  <technique device-work-floor="0.1"/>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" zero-at-naive="50" advice="Milestone 4 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=4096"/>
    <timed device="gpu" backend="openmp-target" shape="n=3072"/>
    <timed device="gpu" backend="openacc" shape="n=3072"/>
    <timed device="cpu" shape="n=512"/>
    <timed device="simulator" shape="n=256" scale="4096" growth="256"/>
    <sweep device="gpu" shape="n=256|512|1024|2048"/>
    <sweep device="cpu simulator" shape="n=128|256|384"/>
  </performance>

  <milestone title="Square matrices" groups="basic"/>
  <milestone title="Rectangular matrices, awkward sizes and large matrices" groups="oblong awkward large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="m=75,n=139,k=43"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="tiled"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <baseline name="cublas" link="-lcublas" only-on="gpu"/>
    <style name="wide_blocks" plain="true"/>
    <style name="flat_index" plain="true"/>
    <style name="sum_in_memory" plain="true"/>
  </backend>
  <backend name="openmp">
    <rung name="serial" folder="serial"/>
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="transposed"/>
    <style name="row_sums"/>
  </backend>
  <backend name="openmp-target">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
  <backend name="openacc">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
