<?xml version="1.0" encoding="UTF-8"?>
<?xml-model href="../assignment.xsd"?>
<assignment format="1" title="Sparse matrix times vector">
  <syllabus week="11" needs="reduce" teaches="Irregular data, and balancing the load."/>
  <code header="spmv.hpp" adapter="adapter.cpp" plugin="generator.cpp checker.cpp"
        student-files="README.md main.cpp matrix_market.hpp ../lab_files.hpp"/>

  <!-- As a share of the answer's typical element, times the root of the number of products. -->
  <tolerance name="error" value="2e-4"/>

  <!-- A shape gives rows, and whatever differs from a square matrix of one block with kind=regular,
       per_row=8 and products=1. A gappy matrix has many empty rows. -->
  <correctness>
    <group name="basic" title="regular matrices" marks="14">
      <case shape="rows=256"/>
      <case shape="rows=64,per_row=32" secret="true"/>
      <case shape="rows=512,per_row=4" secret="true"/>
    </group>
    <group name="awkward" title="awkward matrices" marks="14">
      <case shape="rows=0" trivial="true"/>
      <case shape="rows=9,per_row=0" trivial="true"/>
      <case shape="rows=301,kind=gappy"/>
      <case shape="rows=37,columns=500,per_row=45"/>
      <case shape="rows=1,columns=3001,per_row=3001" secret="true"/>
      <case shape="rows=700,columns=13,kind=gappy" secret="true"/>
      <!-- Each dimension large on its own, with little work. -->
      <case shape="rows=3,columns=70000,per_row=64"/>
      <case shape="rows=2,columns=70001,per_row=70001" secret="true" size="medium"/>
      <case shape="rows=1048576,per_row=1" secret="true" size="medium"/>
    </group>
    <group name="skewed" title="skewed matrices" marks="10">
      <case shape="rows=600,columns=5000,kind=skewed"/>
      <case shape="rows=5003,kind=skewed" secret="true" size="medium"/>
      <case shape="rows=200003,kind=skewed" secret="true" size="large"/>
    </group>
    <group name="products" title="several products" marks="12">
      <case shape="rows=200,products=2"/>
      <case shape="rows=131,kind=skewed,products=5"/>
      <case shape="rows=300,kind=gappy,products=3" secret="true"/>
      <case shape="rows=2000,kind=skewed,products=8" secret="true" size="medium"/>
      <case shape="rows=64,products=64" secret="true" size="medium"/>
    </group>
  </correctness>

  <technique device-work-floor="0.05"/>

  <error-handling marks="20"/>

  <safety marks="10" default-deduction="6">
    <deduct code="leak" marks="4"/>
    <deduct code="undefined-behavior" marks="2"/>
  </safety>

  <!-- One product would take less time than copying the matrix does. -->
  <performance marks="20" zero-at-naive="64" advice="Milestone 5 of the hand-out says how to get faster.">
    <timed device="gpu" shape="rows=1048576,block=16384,kind=skewed,per_row=16,products=64"/>
    <timed device="gpu" backend="openmp-target" shape="rows=262144,block=16384,per_row=16,products=64"/>
    <timed device="gpu" backend="openacc" shape="rows=262144,block=16384,per_row=16,products=64"/>
    <timed device="cpu" shape="rows=1024,kind=skewed,per_row=512,products=128"/>
    <timed device="simulator" shape="rows=32768,block=16384,kind=skewed,per_row=16,products=2" scale="1024" growth="32"/>
    <sweep device="gpu cpu" shape="kind=regular|skewed,rows=16384|65536|262144,block=16384,per_row=16,products=8"/>
    <sweep device="simulator" shape="kind=regular|skewed,rows=1024|4096|16384,per_row=16"/>
  </performance>

  <milestone title="Regular matrices" groups="basic"/>
  <milestone title="Awkward matrices and skewed matrices" groups="awkward skewed"/>
  <milestone title="Several products" groups="products"/>
  <milestone title="Errors and memory" sections="error_handling safety"/>
  <milestone title="Speed" sections="performance"/>

  <picture page="picture.html" shape="rows=600,columns=5000,kind=skewed"/>

  <backend name="cuda">
    <rung name="naive"/>
    <rung name="handout"/>
    <rung name="tuned"/>
    <baseline name="cusparse" link="-lcusparse" only-on="gpu"/>
    <style name="entry_threads"/>
    <style name="sum_in_memory" plain="true"/>
    <style name="double_sums" plain="true"/>
    <style name="wide_blocks" plain="true"/>
  </backend>
  <backend name="openmp">
    <rung name="serial" folder="serial"/>
    <rung name="naive"/>
    <rung name="handout"/>
    <style name="doubles"/>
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
