<expect backend="openacc" reference="naive" timed="false">
  <finding code="device-unused"/>
  <score min="0" max="0"/>
</expect>
