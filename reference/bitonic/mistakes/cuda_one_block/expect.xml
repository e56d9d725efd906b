<expect backend="cuda">
  <finding code="crash" at="run_step&lt;&lt;&lt;" says="the launch"/>
  <score of="correctness" min="24" max="28"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score min="54" max="58"/>
</expect>
