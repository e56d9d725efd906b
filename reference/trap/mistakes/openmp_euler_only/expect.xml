<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="Euler's method in place of RK2"/>
  <score min="58" max="59"/>
</expect>
