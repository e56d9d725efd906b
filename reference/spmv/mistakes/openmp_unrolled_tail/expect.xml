<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="only its first"/>
  <score min="45" max="52"/>
</expect>
