<expect backend="cuda" reference="handout" timed="false">
  <finding code="out-of-bounds" says="`out`"/>
  <finding code="wrong-answer"/>
  <finding code="crash" optional="true"/>
  <finding code="uninitialized" optional="true"/>
  <finding code="race" optional="true"/>
  <score min="45" max="62"/>
</expect>
