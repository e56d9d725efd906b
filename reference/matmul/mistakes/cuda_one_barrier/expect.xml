<expect backend="cuda" reference="tiled" timed="false">
  <finding code="race" says="`of_"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="0" max="74"/>
</expect>
