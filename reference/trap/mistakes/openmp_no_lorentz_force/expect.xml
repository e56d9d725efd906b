<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="with no Lorentz force"/>
  <score min="0" max="80"/>
</expect>
