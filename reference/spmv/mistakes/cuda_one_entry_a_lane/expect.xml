<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer" says="only its first 32"/>
  <score min="50" max="60"/>
</expect>
