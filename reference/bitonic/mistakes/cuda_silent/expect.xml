<expect backend="cuda" reference="plain" timed="false">
  <finding code="silent-failure" says="without saying why"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="10" max="10"/>
  <score of="safety" min="10" max="10"/>
  <score min="70" max="70"/>
</expect>
