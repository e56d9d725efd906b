<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Kalman updates: when offloading loses">
  <syllabus week="12" needs="vecadd" teaches="Batching small problems, and when a GPU pays."/>
  <code header="kalman.hpp" adapter="adapter.cpp" plugin="checker.cpp"
        student-files="README.md main.cpp ../lab_files.hpp"/>

  <!-- In the updated track's standard deviations. -->
  <tolerance name="error" value="1e-3"/>

  <!-- A shape gives n. With batch, the function is called again and again, on so many tracks each time.
       Pixel hits have independent errors in u and v. -->
  <correctness>
    <group name="basic" title="round batches" marks="16">
      <case shape="n=64,hits=pixel"/>
      <case shape="n=256"/>
      <case shape="n=128" secret="true"/>
    </group>
    <group name="awkward" title="awkward batches" marks="14">
      <case shape="n=0" trivial="true"/>
      <case shape="n=1"/>
      <case shape="n=203"/>
      <case shape="n=50,batch=17" secret="true"/>
      <case shape="n=1029" secret="true" size="medium"/>
    </group>
    <group name="large" title="large batches" marks="10">
      <case shape="n=16411" size="large"/>
      <case shape="n=70001" size="large" secret="true"/>
    </group>
  </correctness>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <!-- This lab is about what surrounds a kernel, so its kernels are meant to be a sliver of the call.
       The naive CUDA rung does not batch at all, which earns little. -->
  <performance marks="30" naive-share="0.2" zero-at-naive="4" least-kernel-share="0" one-core="one_core.cpp"
               advice="Milestone 4 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=16384"/>
    <timed device="cpu" shape="n=131072"/>
    <timed device="simulator" shape="n=16384"/>
    <sweep device="gpu cpu" shape="n=16384,batch=1|4|16|64|256|1024|4096|16384"/>
    <sweep device="simulator" shape="n=16384,batch=16|64|256|1024|4096|16384"/>
  </performance>

  <milestone title="Round batches" groups="basic"/>
  <milestone title="Awkward batches and large batches" groups="awkward large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="managed"/>
    <style name="waiting" plain="true"/>
    <style name="hit_as_argument" plain="true"/>
    <style name="one_record" plain="true"/>
  </backend>
  <backend name="openmp">
    <rung name="serial" folder="serial"/>
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="gain_matrix"/>
  </backend>
</assignment>
