<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="the larger half"/>
  <score min="64" max="68"/>
</expect>
