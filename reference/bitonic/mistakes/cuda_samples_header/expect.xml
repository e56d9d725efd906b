<expect backend="cuda" status="not_built">
  <finding code="build-failed" at="&lt;helper_cuda.h>" says="samples"/>
  <score min="0" max="0"/>
</expect>
