<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="every block draws the same points"/>
  <score min="32" max="33"/>
</expect>
