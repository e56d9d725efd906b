<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="partial one"/>
  <score min="53.8" max="53.8"/>
</expect>
