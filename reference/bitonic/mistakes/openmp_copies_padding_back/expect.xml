<expect backend="openmp" reference="plain" timed="false">
  <finding code="crash" at="size, output"/>
  <finding code="out-of-bounds"/>
  <score of="correctness" min="40" max="46"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="4" max="4"/>
  <score min="64" max="70"/>
</expect>
