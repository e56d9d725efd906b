<expect backend="openmp" reference="plain" timed="false">
  <finding code="timeout" at="while ("/>
  <score of="correctness" min="39.5" max="39.5"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score min="69.5" max="69.5"/>
</expect>
