<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="the softening, not its square"/>
  <score min="0" max="80"/>
</expect>
