<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="sign of the Coulomb force"/>
  <score min="39" max="41"/>
</expect>
