<expect backend="cuda" reference="naive" timed="false">
  <finding code="out-of-bounds" at="a.row_start[i + 1]"/>
  <finding code="wrong-answer" optional="true"/>
  <finding code="reported-failure" optional="true"/>
  <finding code="timeout" optional="true"/>
  <score min="0" max="74"/>
</expect>
