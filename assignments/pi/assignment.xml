<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Monte-Carlo pi">
  <syllabus week="9" needs="reduce" teaches="Parallel random numbers, and reductions over them."/>

  <!-- In your own copy of this lab, change a value, and the published solutions no longer pass. -->
  <parameter name="second-word" value="0"/>  <!-- of the generator's counter -->
  <parameter name="fourth-word" value="0"/>

  <code header="pi.hpp" adapter="adapter.cpp"
        plugin="generator.cpp checker.cpp diagnosis.cpp reduction.cpp"
        student-files="README.md reduction.svg main.cpp estimate_text.hpp ../lab_files.hpp"/>

  <limits small-seconds="2" medium-seconds="5" large-seconds="120" memory-mib="2048" cores="4"/>

  <!-- A shape gives the blocks, the threads in each, the points of each thread and, to replay a known
       draw, the seed. A trivial case has so few points that a guess may pass it. -->
  <correctness>
    <group name="basic" title="powers of two" marks="16">
      <case shape="blocks=6,threads=32,points=64"/>
      <case shape="blocks=8,threads=256,points=16"/>
      <case shape="blocks=4,threads=256,points=1000"/>
      <case shape="blocks=16,threads=64,points=10" secret="true"/>
      <case shape="blocks=5,threads=128,points=100" secret="true"/>
      <case shape="blocks=32,threads=256,points=4" secret="true"/>
    </group>

    <group name="threads" title="any block size" marks="14">
      <case shape="blocks=7,threads=33,points=20"/>
      <case shape="blocks=6,threads=1,points=200"/>
      <case shape="blocks=3,threads=1024,points=12"/>
      <case shape="blocks=6,threads=100,points=8" secret="true"/>
      <case shape="blocks=9,threads=5,points=50" secret="true"/>
      <case shape="blocks=4,threads=1023,points=6" secret="true"/>
      <case shape="blocks=5,threads=513,points=10" secret="true"/>
    </group>

    <group name="counts" title="awkward counts" marks="10">
      <case shape="blocks=6,threads=64,points=7"/>
      <case shape="blocks=1500,threads=32,points=2"/>
      <case shape="blocks=1,threads=1,points=1" trivial="true"/>
      <case shape="blocks=8,threads=128,points=1" secret="true"/>
      <case shape="blocks=1,threads=256,points=333" secret="true"/>
      <case shape="blocks=70001,threads=32,points=3" secret="true" size="medium"/>
      <case shape="blocks=2,threads=32,points=70001" secret="true" size="medium"/>
      <case shape="blocks=16384,threads=256,points=1" size="medium"/>
    </group>

    <!-- Past 2^24 points the checker counts only some blocks again. The last total passes 2^32. -->
    <group name="large" title="many points" marks="10">
      <case shape="blocks=128,threads=256,points=1024" size="large"/>
      <case shape="blocks=2,threads=256,points=100000" size="large" secret="true"/>
      <case shape="blocks=1344,threads=1024,points=4096" size="large"/>
    </group>
  </correctness>

  <technique device-work-floor="0.1">
    <require code="no-block-reduction" marks="15" shape="blocks=8,threads=256,points=14"/>
  </technique>

  <error-handling marks="20" classes="device allocation transfer launch" silent-share="0.5"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" advice="Milestone 5 of the hand-out says how to get faster.">
    <timed device="gpu" shape="blocks=16384,threads=256,points=1024"/>
    <timed device="cpu" shape="blocks=512,threads=256,points=256"/>
    <timed device="simulator" shape="blocks=16,threads=256,points=1024" scale="1024"/>
    <sweep device="gpu" shape="blocks=64|256|1024|4096|16384,threads=256,points=1024"/>
    <sweep device="cpu simulator" shape="blocks=2|8|32|128,threads=256,points=256"/>
  </performance>

  <milestone title="Powers of two" groups="basic" rules="no-block-reduction"/>
  <milestone title="Any block size" groups="threads"/>
  <milestone title="Awkward counts and many points" groups="counts large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="blocks=4096,threads=32,points=16"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="curand_states"/>
    <style name="shuffles"/>
    <baseline name="curand4"/>
    <style name="plain" plain="true"/>
    <style name="counts_in_shared" plain="true"/>
    <style name="atomic_total" plain="true"/>
  </backend>
  <backend name="opencl">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
  <backend name="openmp">
    <rung name="serial" folder="serial"/>
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="plain"/>
  </backend>
</assignment>
