<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="lists itself"/>
  <score min="0" max="0"/>
</expect>
