<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="after product 1 of"/>
  <score min="68" max="68"/>
</expect>
