<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="take turns"/>
  <score min="74" max="74"/>
</expect>
