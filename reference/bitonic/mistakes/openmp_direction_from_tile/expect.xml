<expect backend="openmp">
  <finding code="wrong-answer" says="k = 1024, j = 512"/>
  <score of="correctness" min="25.25" max="25.25"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score of="performance" min="0" max="0"/>
  <score min="55.25" max="55.25"/>
</expect>
