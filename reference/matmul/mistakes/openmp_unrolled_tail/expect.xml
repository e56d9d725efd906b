<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="terms left out"/>
  <score min="62" max="62"/>
</expect>
