<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="each of them once"/>
  <score min="0" max="0"/>
</expect>
