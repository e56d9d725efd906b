<expect backend="openmp" reference="handout" timed="false">
  <finding code="wrong-answer" says="added to what the bins held"/>
  <score min="0" max="0"/>
</expect>
