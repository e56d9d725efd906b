<expect backend="openmp" reference="handout" timed="false">
  <finding code="wrong-answer" says="after 1 of the"/>
  <score min="55" max="66"/>
</expect>
