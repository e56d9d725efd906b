<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Heat in a box">
  <syllabus week="8" needs="convolution" teaches="Double buffering, and reuse in registers."/>
  <code header="stencil.hpp" student-files="README.md ../cuda_check.cuh"/>

  <function name="diffuse" serial="serial.cpp" diagnosis="diagnosis.cpp" memory="device" work="nx*ny*nz*steps" unit="updates" bytes="8*nx*ny*nz*steps">
    <input name="in" type="float" count="nx*ny*nz" from="0" to="1"/>
    <output name="out" type="float" count="nx*ny*nz" compare="close" absolute="1e-5"/>
    <scalar name="nx" type="uint32"/>
    <scalar name="ny" type="uint32"/>
    <scalar name="nz" type="uint32"/>
    <scalar name="rate" type="float" default="0.1"/>
    <scalar name="steps" type="uint32" default="1"/>
  </function>

  <correctness>
    <group name="basic" title="one step" marks="16">
      <case shape="nx=16,ny=16,nz=16"/>
      <case shape="nx=32,ny=8,nz=24,rate=0.05" secret="true"/>
    </group>
    <group name="steps" title="several steps" marks="12">
      <case shape="nx=8,ny=8,nz=8,steps=0" trivial="true"/>
      <case shape="nx=16,ny=16,nz=16,steps=2"/>
      <case shape="nx=16,ny=8,nz=24,steps=3"/>
      <case shape="nx=8,ny=16,nz=8,steps=6,rate=0.15" secret="true"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="12">
      <case shape="nx=4,ny=0,nz=4" trivial="true"/>
      <case shape="nx=5,ny=2,nz=7,steps=2" trivial="true"/>
      <case shape="nx=3,ny=3,nz=3"/>
      <case shape="nx=35,ny=9,nz=19,steps=2"/>
      <case shape="nx=1,ny=1,nz=1" secret="true" trivial="true"/>
      <case shape="nx=5,ny=11,nz=37,steps=3" secret="true"/>
    </group>
    <group name="large" title="large boxes" marks="10">
      <case shape="nx=132,ny=45,nz=41,steps=2" size="medium"/>
      <case shape="nx=3,ny=4,nz=9001" secret="true" size="medium"/>
      <case shape="nx=301,ny=257,nz=203,steps=3" secret="true" size="large"/>
    </group>
  </correctness>

  <technique device-work-floor="0.05"/>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" zero-at-naive="10" least-kernel-share="0.5"
               advice="Milestone 4 of the hand-out says how to get faster.">
    <timed device="gpu" shape="nx=512,ny=512,nz=256,steps=4"/>
    <timed device="cpu" shape="nx=128,ny=128,nz=64,steps=8"/>
    <timed device="simulator" shape="nx=128,ny=64,nz=64,steps=4" scale="128"/>
    <sweep device="gpu" shape="nx=256,ny=256,steps=4,nz=16|64|256"/>
    <sweep device="cpu simulator" shape="nx=64,ny=64,steps=4,nz=16|32|64"/>
  </performance>

  <milestone title="One step" groups="basic"/>
  <milestone title="Any number of steps, and any size" groups="steps awkward large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="nx=45,ny=30,nz=20,steps=3"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="plain" plain="true"/>
    <style name="copy_first" plain="true"/>
    <style name="two_boxes" plain="true"/>
  </backend>
  <backend name="openmp">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
