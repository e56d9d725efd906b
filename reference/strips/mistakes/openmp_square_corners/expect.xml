<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="diagonal"/>
  <score min="10" max="18"/>
</expect>
