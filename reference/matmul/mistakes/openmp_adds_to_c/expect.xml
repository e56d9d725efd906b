<expect backend="openmp" reference="row_sums" timed="false">
  <finding code="wrong-answer" says="does not start as zeros"/>
  <score min="0" max="0"/>
</expect>
