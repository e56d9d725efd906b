<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer" says="tracks before it are right"/>
  <finding code="uninitialized" optional="true"/>
  <score min="48" max="55"/>
</expect>
