<expect backend="openmp" reference="handout" timed="false">
  <finding code="wrong-answer" says="partial one"/>
  <score min="48.8" max="48.8"/>
</expect>
