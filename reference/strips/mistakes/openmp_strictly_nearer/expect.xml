<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="exactly the distance"/>
  <score min="10" max="25"/>
</expect>
