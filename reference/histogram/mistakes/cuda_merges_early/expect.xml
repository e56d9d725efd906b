<expect backend="cuda" reference="handout" timed="false">
  <finding code="race" says="`own_bins`"/>
  <finding code="wrong-answer" optional="true"/>
  <finding code="unrepeatable" optional="true"/>
  <score min="0" max="74"/>
</expect>
