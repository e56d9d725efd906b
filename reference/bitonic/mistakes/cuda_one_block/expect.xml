<expect backend="cuda" reference="plain">
  <finding code="crash" at="run_step&lt;&lt;&lt;" says="the launch"/>
  <score of="correctness" min="25.25" max="25.25"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score of="performance" min="0" max="0"/>
  <score min="55.25" max="55.25"/>
</expect>
