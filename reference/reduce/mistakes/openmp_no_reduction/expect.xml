<expect backend="openmp" reference="handout" timed="false">
  <finding code="race" says="reduction"/>
  <finding code="wrong-answer" optional="true"/>
  <finding code="unrepeatable" optional="true"/>
  <score min="0" max="74"/>
</expect>
