<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="column after column"/>
  <score min="36" max="40"/>
</expect>
