<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer"/>
  <score min="0" max="0"/>
</expect>
