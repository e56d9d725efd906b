<expect backend="cuda" reference="tiled" timed="false">
  <finding code="out-of-bounds" at="of_a[y][x] ="/>
  <finding code="wrong-answer" optional="true"/>
  <finding code="reported-failure" optional="true"/>
  <score min="50" max="74"/>
</expect>
