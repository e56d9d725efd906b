<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="That would be right if"/>
  <score min="50" max="60"/>
</expect>
