<expect backend="openmp" timed="false">
  <finding code="wrong-answer" says="empty row"/>
  <score min="70" max="70"/>
</expect>
