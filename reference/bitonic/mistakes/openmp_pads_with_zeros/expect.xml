<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="the padding is not"/>
  <score of="correctness" min="39.5" max="40.75"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score min="69.5" max="70.75"/>
</expect>
