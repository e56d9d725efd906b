<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer" says="start again from 0 at element 1024"/>
  <score min="40" max="56"/>
</expect>
