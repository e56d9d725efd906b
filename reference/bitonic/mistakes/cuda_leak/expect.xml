<expect backend="cuda" reference="plain" timed="false">
  <finding code="leak" at="cudaMalloc"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="6" max="6"/>
  <score min="76" max="76"/>
</expect>
