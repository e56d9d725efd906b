<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Detector strips: profile first">
  <syllabus week="15" needs="histogram" teaches="Making a whole serial program parallel, with its own Makefile."/>
  <code plugin="checker.cpp" student-files="README.md"/>
  <program name="strips"/>

  <!-- The program that students start from takes many times these on the large detectors. -->
  <limits small-seconds="2" medium-seconds="2" large-seconds="4" cores="4"/>

  <!-- A shape gives n, and whatever differs from distance=500 and layout=even. -->
  <correctness>
    <group name="basic" title="small detectors" marks="5">
      <case shape="n=40"/>
      <case shape="n=2000"/>
      <case shape="n=700,distance=2500" secret="true"/>
    </group>
    <group name="edge" title="edge cases" marks="10">
      <case shape="n=0" trivial="true"/>
      <case shape="n=500,layout=lattice"/>
      <case shape="n=400,layout=long"/>
      <case shape="n=300,layout=far"/>
      <case shape="n=600,layout=lattice,distance=0" secret="true"/>
    </group>
    <group name="large" title="large detectors" marks="35">
      <case shape="n=100000" size="medium"/>
      <case shape="n=100001,layout=crowded" size="medium" secret="true"/>
    </group>
  </correctness>

  <error-handling marks="5"/>

  <safety marks="5" default-deduction="3">
    <deduct code="leak" marks="2"/>
    <deduct code="undefined-behavior" marks="1"/>
  </safety>

  <performance marks="40" advice="Milestone 3 of the hand-out says how to get faster.">
    <timed device="cpu" shape="n=150000"/>
    <sweep device="cpu" shape="n=10000|40000|160000"/>
    <scaling backend="openmp" counts="1 2 4 8 16" shape="n=150000"/>
  </performance>

  <milestone title="Small detectors and edge cases" groups="basic edge"/>
  <milestone title="Large detectors" groups="large"/>
  <milestone title="Speed" sections="performance"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>

  <!-- The template is right but slow, so it earns the marks of the small cases. -->
  <backend name="openmp" template-marks="25">
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="sweep_in_c"/>
  </backend>
</assignment>
