<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="filter flipped"/>
  <score min="35" max="40"/>
</expect>
