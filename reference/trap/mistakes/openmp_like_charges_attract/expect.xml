<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="sign of the Coulomb force"/>
  <score min="0" max="80"/>
</expect>
