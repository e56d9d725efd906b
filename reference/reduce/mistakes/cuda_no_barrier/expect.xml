<expect backend="cuda" reference="naive" timed="false">
  <finding code="race" says="`sums`"/>
  <finding code="wrong-answer" optional="true"/>
  <finding code="uninitialized" optional="true"/>
  <score min="0" max="74"/>
</expect>
