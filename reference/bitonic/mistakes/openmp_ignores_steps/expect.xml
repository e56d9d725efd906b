<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="fully sorted"/>
  <score of="correctness" min="39.2" max="39.2"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score min="69.2" max="69.2"/>
</expect>
