<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="belong on stderr"/>
  <score min="0" max="0"/>
</expect>
