<expect backend="cuda" reference="plain">
  <finding code="wrong-answer" says="still being written"/>
  <score of="correctness" min="49" max="50"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score of="performance" min="0" max="0"/>
  <score min="79" max="80"/>
</expect>
