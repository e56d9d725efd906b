<expect backend="openmp">
  <finding code="wrong-answer" says="k = 1024, j = 512"/>
  <score of="correctness" min="22" max="24"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="10" max="10"/>
  <score min="52" max="54"/>
</expect>
