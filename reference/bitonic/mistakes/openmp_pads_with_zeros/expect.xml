<expect backend="openmp">
  <finding code="wrong-answer" says="the padding is not"/>
  <score of="correctness" min="37.5" max="39"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score min="71.5" max="83"/>
</expect>
