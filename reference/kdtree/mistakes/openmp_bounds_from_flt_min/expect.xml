<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="smallest positive float"/>
  <score min="0" max="80"/>
</expect>
