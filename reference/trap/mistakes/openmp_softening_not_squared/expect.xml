<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="the softening, not its square"/>
  <score min="39" max="41"/>
</expect>
