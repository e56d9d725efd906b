<expect backend="opencl" reference="plain" status="not_built">
  <finding code="build-failed" at="keys[high]"/>
  <score min="0" max="0"/>
</expect>
