<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="exactly the distance"/>
  <score min="10" max="25"/>
</expect>
