<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="leaves out its last point"/>
  <score min="0" max="80"/>
</expect>
