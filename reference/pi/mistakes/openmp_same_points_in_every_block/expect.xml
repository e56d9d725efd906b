<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="every block draws the same points"/>
  <score min="0" max="80"/>
</expect>
