<expect backend="mpi" reference="naive" timed="false">
  <finding code="crash"/>
  <finding code="out-of-bounds" optional="true"/>
  <score min="0" max="45"/>
</expect>
