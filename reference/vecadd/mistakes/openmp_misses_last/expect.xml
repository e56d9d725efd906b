<expect backend="openmp" reference="handout" timed="false">
  <finding code="wrong-answer" says="never written"/>
  <score min="0" max="0"/>
</expect>
