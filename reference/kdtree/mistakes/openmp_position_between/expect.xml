<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="between the two halves"/>
  <score min="35" max="42"/>
</expect>
