<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="partial tile"/>
  <score min="60" max="60"/>
</expect>
