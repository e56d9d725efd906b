<expect backend="openmp" reference="handout" timed="false">
  <finding code="wrong-answer" says="partial tile"/>
  <score min="54.86" max="54.86"/>
</expect>
