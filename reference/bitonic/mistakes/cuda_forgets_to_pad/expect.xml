<expect backend="cuda" reference="plain" timed="false">
  <finding code="wrong-answer"/>
  <finding code="uninitialized" at="min(a, b)"/>
  <score of="correctness" min="38" max="43"/>
  <score of="safety" min="4" max="4"/>
  <score min="62" max="67"/>
</expect>
