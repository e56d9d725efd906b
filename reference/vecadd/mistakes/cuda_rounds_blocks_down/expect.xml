<expect backend="cuda" reference="naive" timed="false">
  <finding code="wrong-answer" says="partly filled block"/>
  <finding code="uninitialized" optional="true"/>
  <score min="45" max="68"/>
</expect>
