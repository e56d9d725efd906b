<expect backend="openmp" timed="false" status="not_built">
  <finding code="build-failed" says="start with a tab"/>
  <score min="0" max="0"/>
</expect>
