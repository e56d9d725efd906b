<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="chi2[0] was never written"/>
  <score min="0" max="0"/>
</expect>
