<expect backend="cuda" reference="plain">
  <finding code="wrong-answer" says="k = 512, j = 256"/>
  <score of="correctness" min="20" max="23"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score of="performance" min="0" max="0"/>
  <score min="50" max="53"/>
</expect>
