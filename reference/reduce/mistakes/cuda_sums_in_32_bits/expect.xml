<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer" says="low 32 bits"/>
  <score min="60" max="72"/>
</expect>
