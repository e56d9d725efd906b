<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="take turns"/>
  <score min="72.8" max="72.8"/>
</expect>
