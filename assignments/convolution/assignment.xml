<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Convolution">
  <syllabus week="3" needs="transpose" teaches="Constant memory, and tiles with halos."/>
  <code header="convolution.hpp" student-files="README.md ../cuda_check.cuh"/>

  <function name="convolve" serial="serial.cpp" diagnosis="diagnosis.cpp" memory="device" work="width*height" unit="pixels"
            flops="2*width*height*(2*radius+1)*(2*radius+1)" bytes="8*width*height">
    <input name="image" type="float" count="width*height" from="0.25" to="1"/>
    <input name="filter" type="float" count="(2*radius+1)*(2*radius+1)"/>
    <output name="out" type="float" count="width*height" compare="close" absolute="2e-4"/>
    <scalar name="width" type="uint32"/>
    <scalar name="height" type="uint32"/>
    <scalar name="radius" type="uint32"/>
  </function>

  <correctness>
    <group name="basic" title="whole tiles" marks="16">
      <case shape="width=64,height=64,radius=1"/>
      <case shape="width=64,height=32,radius=2"/>
      <case shape="width=32,height=64,radius=3" secret="true"/>
    </group>
    <group name="radii" title="every radius" marks="10">
      <case shape="width=32,height=32,radius=0"/>
      <case shape="width=48,height=32,radius=7"/>
      <case shape="width=32,height=16,radius=4" secret="true"/>
      <case shape="width=16,height=32,radius=5" secret="true"/>
      <case shape="width=40,height=8,radius=6" secret="true"/>
    </group>
    <group name="awkward" title="awkward sizes" marks="14">
      <case shape="width=0,height=5,radius=1" trivial="true"/>
      <case shape="width=3,height=2,radius=7"/>
      <case shape="width=67,height=35,radius=2"/>
      <case shape="width=7,height=0,radius=2" secret="true" trivial="true"/>
      <case shape="width=1,height=41,radius=3" secret="true"/>
      <case shape="width=131,height=1,radius=2" secret="true"/>
    </group>
    <group name="large" title="large images" marks="10">
      <case shape="width=401,height=263,radius=3" size="medium"/>
      <case shape="width=2,height=65536,radius=1" secret="true" size="medium"/>
      <case shape="width=2003,height=1501,radius=5" secret="true" size="large"/>
    </group>
  </correctness>

  <technique device-work-floor="0.05"/>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" advice="Milestone 4 of the hand-out says how to get faster.">
    <timed device="gpu" shape="width=4096,height=4096,radius=7"/>
    <timed device="gpu" backend="opencl" shape="width=4096,height=4096,radius=7" clock="kernels"/>
    <timed device="cpu" shape="width=512,height=512,radius=7"/>
    <timed device="simulator" shape="width=256,height=256,radius=7" scale="256"/>
    <sweep device="gpu" shape="width=2048,height=2048,radius=1|3|5|7"/>
    <sweep device="cpu simulator" shape="width=256,height=128,radius=1|3|5|7"/>
  </performance>

  <milestone title="Whole tiles" groups="basic"/>
  <milestone title="Any size, and any radius" groups="radii awkward large"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="width=101,height=75,radius=2"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="plain" plain="true"/>
    <style name="pixel_function" plain="true"/>
    <style name="skipping_loops" plain="true"/>
  </backend>
  <backend name="opencl">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
  <backend name="openmp">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
</assignment>
