<expect backend="cuda" reference="plain" timed="false">
  <finding code="unchecked-launch" at="run_step&lt;&lt;&lt;" says="refused"/>
  <finding code="unchecked-launch" at="pad&lt;&lt;&lt;" says="refused"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="15" max="15"/>
  <score of="safety" min="10" max="10"/>
  <score min="75" max="75"/>
</expect>
