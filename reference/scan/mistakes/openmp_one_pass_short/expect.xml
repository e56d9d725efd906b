<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="includes only the last"/>
  <score min="0" max="0"/>
</expect>
