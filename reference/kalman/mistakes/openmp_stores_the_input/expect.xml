<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="as it came in"/>
  <score min="0" max="0"/>
</expect>
