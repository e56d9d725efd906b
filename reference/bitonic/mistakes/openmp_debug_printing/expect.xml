<expect backend="openmp">
  <finding code="output-limit"/>
  <score of="correctness" min="39.25" max="39.25"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score of="performance" min="0" max="0"/>
  <score min="69.25" max="69.25"/>
</expect>
