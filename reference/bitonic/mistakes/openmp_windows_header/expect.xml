<expect backend="openmp" reference="plain" status="not_built">
  <finding code="build-failed" at="&lt;windows.h>" says="only on Windows"/>
  <score min="0" max="0"/>
</expect>
