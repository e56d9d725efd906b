<assignment format="1" title="Double it">
  <code header="double.hpp" adapter="adapter.cpp" plugin="plugin.cpp"/>
  <limits small-seconds="1" large-seconds="2" memory-mib="768" disk-mib="64" output-kib="64" threads="128" cores="2" small-instructions="2e6" oclgrind-kib="64"/>
  <tolerance name="relative" value="1e-6"/>
  <correctness>
    <group name="basic" marks="30">
      <case shape="n=8192"/>
      <case shape="n=0" trivial="true"/>
      <case shape="n=16384" secret="true"/>
    </group>
    <group name="odd" marks="20">
      <case shape="n=5001"/>
      <case shape="n=7001" secret="true"/>
    </group>
  </correctness>
  <technique>
    <forbid name="qsort" symbol="qsort@*" kernel="library::*"/>
  </technique>
  <error-handling marks="20"/>
  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
  </safety>
  <performance marks="20">
    <timed device="cpu" shape="n=262144"/>
    <timed device="gpu" shape="n=262144"/> <timed device="simulator" shape="n=262144"/>
  </performance>
  <backend name="openmp">
    <rung name="naive" folder="openmp"/>
    <rung name="handout" folder="openmp"/>
  </backend>
  <backend name="opencl">
    <rung name="naive" folder="opencl"/>
    <rung name="handout" folder="opencl"/>
  </backend>
  <backend name="cuda">
    <rung name="naive" folder="cuda"/>
    <rung name="handout" folder="cuda"/>
  </backend>
</assignment>
