<expect backend="cuda" reference="handout" timed="false">
  <finding code="race" says="`tile`"/>
  <finding code="wrong-answer" optional="true"/>
  <finding code="uninitialized" optional="true"/>
  <finding code="unrepeatable" optional="true"/>
  <score min="0" max="74"/>
</expect>
