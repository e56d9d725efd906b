<expect backend="openmp" reference="naive" timed="false">
  <finding code="race" at="++bins"/>
  <finding code="wrong-answer" optional="true"/>
  <finding code="unrepeatable" optional="true"/>
  <score min="0" max="74"/>
</expect>
