<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="Heun's method"/>
  <score min="58" max="60"/>
</expect>
