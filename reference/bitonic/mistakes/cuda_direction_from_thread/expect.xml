<expect backend="cuda">
  <finding code="wrong-answer" says="k = 512, j = 256"/>
  <score of="correctness" min="17" max="20"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score min="47" max="50"/>
</expect>
