<expect backend="openmp" reference="plain">
  <finding code="wrong-answer" says="k = 1024, j = 512"/>
  <score of="correctness" min="26.45" max="26.45"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score of="performance" min="0" max="0"/>
  <score min="56.45" max="56.45"/>
</expect>
