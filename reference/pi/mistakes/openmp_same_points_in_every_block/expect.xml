<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="every block draws the same points"/>
  <score min="33" max="34"/>
</expect>
