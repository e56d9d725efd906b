<?xml version="1.0" encoding="UTF-8"?>
<assignment format="1" title="Scale a file">
  <code plugin="plugin.cpp"/>
  <program name="scale" arguments="in.txt out.txt"/>
  <limits small-seconds="2" output-kib="16"/>
  <tolerance name="relative" value="1e-4"/>
  <correctness>
    <group name="basic" marks="50">
      <case shape="n=6000"/>
      <case shape="n=33" secret="true"/>
    </group>
  </correctness>
  <technique device-work-floor="0.1"/>
  <error-handling marks="20"/>
  <safety marks="10" default-deduction="6"><deduct code="leak" marks="4"/></safety>
  <performance marks="20">
    <timed device="gpu" shape="n=100000"/>
    <timed device="cpu" shape="n=20000"/>
  </performance>
  <backend name="cuda"><rung name="naive" folder="cuda"/><rung name="handout" folder="cuda"/></backend>
  <backend name="openmp"><rung name="naive" folder="openmp"/><rung name="handout" folder="openmp"/></backend>
</assignment>
