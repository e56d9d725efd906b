<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="any cell"/>
  <score min="10" max="18"/>
</expect>
