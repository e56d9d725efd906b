<expect backend="openmp" reference="plain">
  <finding code="output-limit"/>
  <score of="correctness" min="37.15" max="37.15"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score of="performance" min="0" max="0"/>
  <score min="67.15" max="67.15"/>
</expect>
