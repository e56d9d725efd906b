<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="what it held before"/>
  <score min="0" max="0"/>
</expect>
