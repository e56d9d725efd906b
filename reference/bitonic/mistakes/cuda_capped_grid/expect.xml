<expect backend="cuda" reference="naive" timed="false">
  <finding code="wrong-answer"/>
  <score min="75" max="78"/>
</expect>
