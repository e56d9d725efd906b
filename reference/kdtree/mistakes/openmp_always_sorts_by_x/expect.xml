<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="halved along X instead"/>
  <score min="0" max="80"/>
</expect>
