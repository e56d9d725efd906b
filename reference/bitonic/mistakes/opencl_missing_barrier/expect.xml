<expect backend="opencl" timed="false">
  <finding code="race" at="tile[" says="local memory"/>
  <score of="safety" min="4" max="4"/>
  <score min="24" max="74"/>
</expect>
