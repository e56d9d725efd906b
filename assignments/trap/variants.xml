<?xml version="1.0" encoding="UTF-8"?>
<!-- How each <parameter> of the manifest changes the lab's files as gpulab reads them. -->
<variants>
  <parameter name="softening-factor" original="1" from="1" to="4">
    <replace files="*.cu *.cuh solution.* physics.hpp" pattern="params\.softening"
             with="(@VALUE@ * params.softening)"/>
    <replace files="*.hpp" pattern="Epsilon, not its square\." with="Epsilon is @VALUE@ times this."/>
    <replace files="diagnosis.cpp" pattern="params.softening is epsilon"
             with="Epsilon is @VALUE@ * params.softening"/>
    <replace files="checker.cpp" pattern="softening \* softening" with="epsilon * epsilon"/>
    <replace files="diagnosis.cpp" pattern="softening\^2" with="epsilon^2"/>
    <replace files="README.md" pattern="\| d \| ε \|" with="| d | ε / @VALUE@ |"/>
    <replace files="README.md" pattern="`params\.softening` is ε\." with="ε is @VALUE@ times `params.softening`."/>
    <replace files="README.md" pattern="The softening keeps"
             with="**In this course, ε is @VALUE@ times `softening`.**&#10;The softening keeps"/>
    <replace files="README.md" pattern="[ ]*cat data/three\.rk2.*\n" with=""/>
    <remove files="three.euler.txt three.rk2.txt"/>
  </parameter>
</variants>
