<expect backend="openmp">
  <finding code="wrong-answer" says="block 0 has"/>
  <score of="performance" min="0" max="0"/>
  <score min="0" max="0"/>
</expect>
