<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="halved along X instead"/>
  <score min="41" max="45"/>
</expect>
