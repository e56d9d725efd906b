<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Bitonic sort">
  <syllabus week="10" needs="transpose" teaches="Sorting networks, and several steps in one kernel."/>

  <!-- In your own copy of this lab, change a value, and the published solutions no longer pass. -->
  <parameter name="order" value="ascending"/>  <!-- or descending -->

  <code header="bitonic.hpp" adapter="adapter.cpp" plugin="generator.cpp checker.cpp network.cpp film.cpp"
        student-files="README.md network.svg main.cpp key_files.hpp"/>

  <limits small-seconds="2" medium-seconds="5" large-seconds="15" memory-mib="2048" cores="4"/>

  <!-- A shape gives n, the keys (uniform unless it says otherwise) and the steps (all of them
       unless it says otherwise). A trivial case is one that copying the input may pass. -->
  <correctness>
    <group name="basic" title="powers of two" marks="12">
      <case shape="n=8"/>
      <case shape="n=1024"/>
      <case shape="n=16384"/>
      <case shape="n=2,keys=reversed" secret="true"/>
      <case shape="n=256" secret="true"/>
      <case shape="n=8192" secret="true"/>
    </group>

    <!-- Sorted output says nothing of the algorithm, and whole phases can be forged by sorting
         blocks, so these stop inside a phase. -->
    <group name="steps" title="stopping early" marks="12">
      <case shape="n=8,steps=2"/>
      <case shape="n=4096,steps=69"/>
      <case shape="n=64,steps=0" secret="true" trivial="true"/>
      <case shape="n=512,steps=24" secret="true"/>
      <case shape="n=2048,steps=58" secret="true"/>
      <case shape="n=16384,steps=93" secret="true"/>
      <case shape="n=128,steps=1000" secret="true"/>
      <case shape="n=262144,steps=156" secret="true" size="medium"/>
      <!-- The indexes and the grids of the timed cases, with little work. -->
      <case shape="n=8388608,steps=3" size="medium"/>
      <case shape="n=16777216,steps=2" secret="true" size="medium"/>
    </group>

    <group name="awkward" title="awkward sizes" marks="10">
      <case shape="n=0" trivial="true"/>
      <case shape="n=1" trivial="true"/>
      <case shape="n=13"/>
      <case shape="n=5000"/>
      <case shape="n=3,keys=reversed" secret="true"/>
      <case shape="n=1023" secret="true"/>
      <case shape="n=2049" secret="true"/>
      <case shape="n=100003" secret="true" size="medium"/>
    </group>

    <group name="edge" title="edge values" marks="8">
      <case shape="n=1024,keys=extremes"/>
      <case shape="n=4096,keys=duplicates"/>
      <case shape="n=2048,keys=reversed"/>
      <case shape="n=1000,keys=extremes" secret="true"/>
      <case shape="n=8192,keys=negative" secret="true"/>
      <case shape="n=2048,keys=sorted" secret="true" trivial="true"/>
      <case shape="n=512,keys=equal" secret="true" trivial="true"/>
      <case shape="n=4096,keys=extremes" secret="true"/>
    </group>

    <group name="large" title="large inputs" marks="8">
      <case shape="n=1048576" size="large"/>
      <case shape="n=2097152" size="large" secret="true"/>
      <case shape="n=1048576,keys=duplicates" size="large" secret="true"/>
      <case shape="n=700001" size="large" secret="true"/>
    </group>
  </correctness>

  <!-- The floor lies between a kernel that only copies the keys and the tuned rung's kernels. -->
  <technique device-work-floor="0.1">
    <forbid name="Thrust's or CUB's sort" kernel="cub::*Sort*"/>
    <forbid name="Thrust's sort" kernel="thrust::*sort*"/>
    <forbid name="std::sort" symbol="std::__introsort_loop*"/>
    <forbid name="std::stable_sort" symbol="std::__merge_without_buffer*"/>
    <forbid name="std::sort_heap or std::partial_sort" symbol="std::__adjust_heap*"/>
    <forbid name="__gnu_parallel::sort" symbol="__gnu_parallel::*sort*"/>
    <forbid name="qsort" symbol="qsort@*"/>
    <forbid name="qsort_r" symbol="qsort_r@*"/>
  </technique>

  <error-handling marks="20" classes="device allocation transfer launch" silent-share="0.5"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="out-of-bounds" marks="6"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" naive-share="0.5" handout-slack="1.1" zero-at-naive="100"
               advice="Milestone 5 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=8388608"/>
    <!-- OpenCL's arrays are not pinned, so it takes more keys for its kernels to matter. -->
    <timed device="gpu" backend="opencl" shape="n=16777216"/>
    <timed device="cpu" shape="n=1048576"/>
    <timed device="simulator" shape="n=262144" scale="52" growth="32"/>
    <sweep device="gpu" shape="n=32768|131072|524288|2097152|8388608"/>
    <sweep device="cpu simulator" shape="n=4096|16384|65536|262144"/>
    <scaling backend="mpi" unit="ranks" counts="1 2 4 8" shape="n=8388608"/>
  </performance>

  <milestone title="Powers of two" groups="basic"/>
  <milestone title="Stopping early" groups="steps"/>
  <milestone title="Awkward sizes, edge values and large inputs" groups="awkward edge large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="n=32"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <baseline name="cub_merge"/>
    <baseline name="cub_radix"/>
    <style name="plain" plain="true"/>
    <style name="thread_for_each_key" plain="true"/>
    <style name="divided_pairs" plain="true"/>
  </backend>
  <backend name="opencl">
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="plain"/>
  </backend>
  <backend name="openmp">
    <rung name="serial" folder="serial"/>
    <rung name="naive"/>
    <rung name="handout"/>
    <baseline name="std_sort"/>
    <style name="plain"/>
  </backend>
  <backend name="mpi">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
