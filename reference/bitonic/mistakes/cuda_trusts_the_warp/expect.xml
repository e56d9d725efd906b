<expect backend="cuda" reference="handout" timed="false">
  <finding code="race" at="tile[low" says="__syncwarp"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="4" max="4"/>
  <score min="74" max="74"/>
</expect>
