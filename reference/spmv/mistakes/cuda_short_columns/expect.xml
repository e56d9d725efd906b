<expect backend="cuda" reference="naive" timed="false">
  <finding code="wrong-answer"/>
  <score min="70" max="76"/>
</expect>
