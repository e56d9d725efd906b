<expect backend="openmp" reference="plain" timed="false">
  <finding code="race" says="total_hits"/>
  <score min="74" max="74"/>
</expect>
