<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer" says="after 1 of the 2 steps"/>
  <score min="60" max="72"/>
</expect>
