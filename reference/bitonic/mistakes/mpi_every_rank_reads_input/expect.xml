<expect backend="mpi" reference="naive" timed="false">
  <finding code="crash"/>
  <finding code="out-of-bounds" optional="true"/>
  <!-- The other ranks spin while they wait for the one that has crashed. -->
  <finding code="timeout" optional="true"/>
  <score min="0" max="45"/>
</expect>
