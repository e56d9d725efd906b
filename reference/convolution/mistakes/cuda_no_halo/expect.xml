<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer"/>
  <finding code="uninitialized" says="`tile`" optional="true"/>
  <score min="0" max="50"/>
</expect>
