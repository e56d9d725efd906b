<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="no distance from itself"/>
  <score min="0" max="0"/>
</expect>
