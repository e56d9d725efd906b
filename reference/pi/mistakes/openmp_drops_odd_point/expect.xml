<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="leaves out its last point"/>
  <score min="68" max="74"/>
</expect>
