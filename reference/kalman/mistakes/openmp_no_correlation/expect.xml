<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="independent"/>
  <score min="38.13" max="38.14"/>
</expect>
