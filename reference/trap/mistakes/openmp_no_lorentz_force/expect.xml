<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="with no Lorentz force"/>
  <score min="34" max="36"/>
</expect>
