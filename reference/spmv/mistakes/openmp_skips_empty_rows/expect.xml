<expect backend="openmp" reference="naive" timed="false">
  <finding code="wrong-answer" says="empty row"/>
  <score min="72.93" max="72.93"/>
</expect>
