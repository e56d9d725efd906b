<expect backend="openmp" reference="handout" timed="false">
  <finding code="wrong-answer" says="distances[0]"/>
  <score min="0" max="0"/>
</expect>
