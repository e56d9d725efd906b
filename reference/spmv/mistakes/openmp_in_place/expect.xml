<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="overwrites the vector"/>
  <score min="68" max="68"/>
</expect>
