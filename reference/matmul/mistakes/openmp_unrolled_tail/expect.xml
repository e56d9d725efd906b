<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="terms left out"/>
  <score min="55.14" max="55.14"/>
</expect>
