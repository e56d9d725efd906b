<expect backend="cuda" reference="handout" timed="false">
  <finding code="race" says="`out`"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="45" max="74"/>
</expect>
