<expect backend="cuda" reference="naive" timed="false">
  <finding code="out-of-bounds" at="sum[i] ="/>
  <finding code="reported-failure" optional="true"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="40" max="74"/>
</expect>
