<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="Heun's method"/>
  <score min="0" max="80"/>
</expect>
