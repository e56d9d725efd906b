<expect backend="cuda" reference="naive" timed="false">
  <finding code="out-of-bounds" at="sums[t] = values[i]" says="`values`"/>
  <finding code="crash" optional="true"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="35" max="74"/>
</expect>
