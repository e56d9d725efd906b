<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer"/>
  <finding code="out-of-bounds" at="sum +="/>
  <finding code="crash" optional="true"/>
  <score min="40" max="48"/>
</expect>
