<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="between the two halves"/>
  <score min="0" max="0"/>
</expect>
