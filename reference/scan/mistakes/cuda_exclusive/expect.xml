<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer" says="exclusive"/>
  <score min="0" max="0"/>
</expect>
