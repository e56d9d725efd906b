<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="smallest positive float"/>
  <score min="75" max="78"/>
</expect>
