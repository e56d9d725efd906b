<expect backend="mpi" reference="naive" timed="false">
  <finding code="wrong-answer"/>
  <score min="30" max="50"/>
</expect>
