<expect backend="openmp" reference="handout" timed="false">
  <finding code="wrong-answer" says="only its first"/>
  <score min="49" max="57"/>
</expect>
