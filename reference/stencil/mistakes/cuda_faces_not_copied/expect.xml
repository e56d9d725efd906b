<expect backend="cuda" reference="naive" timed="false">
  <finding code="wrong-answer" says="faces of the box"/>
  <finding code="uninitialized" optional="true"/>
  <score min="0" max="0"/>
</expect>
