<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="the larger half"/>
  <score min="0" max="80"/>
</expect>
