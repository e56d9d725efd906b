<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer"/>
  <finding code="race" says="an element of `y`"/>
  <score min="62" max="62"/>
</expect>
