<expect backend="opencl" reference="plain">
  <finding code="device-unused"/>
  <score min="0" max="0"/>
</expect>
