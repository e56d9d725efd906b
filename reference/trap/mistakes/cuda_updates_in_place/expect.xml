<expect backend="cuda" reference="plain" timed="false">
  <finding code="race"/>
  <finding code="wrong-answer" optional="true"/>
  <score of="safety" min="4" max="4"/>
  <score min="24" max="74"/>
</expect>
