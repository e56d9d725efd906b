<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Particle trap">
  <syllabus week="13" needs="matmul" teaches="All-pairs forces, and keeping the arithmetic units busy."/>

  <!-- In your own copy of this lab, change a value, and the published solutions no longer pass. -->
  <parameter name="softening-factor" value="1"/>  <!-- from 1 to 4 -->

  <code header="trap.hpp" adapter="adapter.cpp"
        plugin="generator.cpp checker.cpp physics.cpp diagnosis.cpp film.cpp"
        student-files="README.md trap.svg main.cpp ../lab_files.hpp"/>

  <limits small-seconds="2" medium-seconds="5" large-seconds="60" memory-mib="2048" cores="4"/>

  <!-- The first is for whole runs. The other two are for one step of many particles. -->
  <tolerance name="error" value="2e-4"/>
  <tolerance name="sampled-error" value="1e-3"/>
  <tolerance name="momentum" value="0.1"/>

  <!-- A shape gives n and whatever differs from steps=1, method=rk2, coulomb=1/n, strength=8, offset=1,
       softening=1/16, dt=1/64 and charges=mixed. A trivial case is one that copying the input passes. -->
  <correctness>
    <group name="euler" title="Euler's method" marks="14">
      <case shape="n=1,steps=16,coulomb=1/8,method=euler"/>
      <case shape="n=33,steps=8,coulomb=1/16,method=euler"/>
      <case shape="n=3,steps=8,coulomb=1/4,method=euler" secret="true"/>
      <case shape="n=1024,steps=4,coulomb=1/128,method=euler" secret="true" size="medium"/>
    </group>

    <group name="rk2" title="RK2" marks="14">
      <case shape="n=1,steps=16,coulomb=1/8,method=rk2"/>
      <case shape="n=33,steps=8,coulomb=1/16,method=rk2"/>
      <case shape="n=3,steps=8,coulomb=1/4,method=rk2" secret="true"/>
      <case shape="n=1024,steps=4,coulomb=1/128,method=rk2" secret="true" size="medium"/>
    </group>

    <group name="sizes" title="awkward sizes" marks="14">
      <case shape="n=0,steps=3" trivial="true"/>
      <case shape="n=40,steps=0" trivial="true"/>
      <case shape="n=257,steps=7,coulomb=1/64,method=euler"/>
      <case shape="n=1100,steps=1,coulomb=1/128,method=euler"/>
      <case shape="n=300,steps=1,coulomb=1/64,method=euler" secret="true"/>
      <case shape="n=257,steps=7,coulomb=1/64,method=rk2" secret="true" size="medium"/>
      <case shape="n=4099,steps=3,coulomb=1/256,method=euler" secret="true" size="large"/>
      <case shape="n=4099,steps=3,coulomb=1/256,method=rk2" secret="true" size="large"/>
      <case shape="n=8200,method=euler,charges=positive" size="large"/>
      <case shape="n=66001,method=euler,charges=positive" secret="true" size="large"/>
      <case shape="n=2,steps=1100,coulomb=1/8,dt=1/4096" secret="true" size="medium"/>
    </group>

    <group name="parameters" title="other parameters" marks="8">
      <case shape="n=64,steps=6,coulomb=1/16,strength=0,method=euler"/>
      <case shape="n=64,steps=6,coulomb=1/16,strength=12,offset=3/2,softening=1/8,dt=1/50"/>
      <case shape="n=32,steps=9,coulomb=1/8,strength=-3,offset=3/4,softening=1/10,dt=1/100" secret="true"/>
      <case shape="n=128,steps=2,charges=positive,dt=1/32,method=euler" secret="true"/>
    </group>
  </correctness>

  <technique device-work-floor="0.1"/>

  <error-handling marks="20" classes="device allocation transfer launch" silent-share="0.5"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <performance marks="20" zero-at-naive="100" advice="Milestone 5 of the hand-out says how to get faster.">
    <timed device="gpu" shape="n=131072,method=euler,charges=positive"/>
    <timed device="cpu" shape="n=16384,method=euler,charges=positive"/>
    <timed device="simulator" shape="n=8192,method=euler,charges=positive" scale="256" growth="16"/>
    <sweep device="gpu cpu" shape="method=euler|rk2,n=2048|4096|8192|16384,charges=positive"/>
    <sweep device="simulator" shape="method=euler|rk2,n=1024|2048|4096,charges=positive"/>
  </performance>

  <milestone title="Euler's method" groups="euler"/>
  <milestone title="RK2" groups="rk2"/>
  <milestone title="Awkward sizes and other parameters" groups="sizes parameters"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <!-- This is the first of 512 frames. -->
  <picture page="picture.html" shape="n=256,steps=20,coulomb=1/16384,dt=1/512"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <style name="host_steps"/>
    <style name="plain" plain="true"/>
    <style name="power_function" plain="true"/>
    <style name="three_divisions" plain="true"/>
  </backend>
  <backend name="opencl">
    <rung name="naive"/>
    <rung name="handout"/>
  </backend>
  <backend name="openmp">
    <rung name="serial" folder="serial"/>
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="each_pair_once"/>
    <style name="plain"/>
  </backend>
</assignment>
