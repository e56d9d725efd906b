<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="halved along X instead"/>
  <score min="35" max="40"/>
</expect>
