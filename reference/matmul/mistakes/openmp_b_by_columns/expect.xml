<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="column after column"/>
  <score min="39" max="44"/>
</expect>
