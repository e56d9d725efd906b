<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="every point takes a new counter"/>
  <score min="33" max="34"/>
</expect>
