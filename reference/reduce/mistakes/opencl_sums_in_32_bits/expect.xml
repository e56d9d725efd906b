<expect backend="opencl" reference="handout" timed="false">
  <finding code="wrong-answer" says="low 32 bits"/>
  <score min="55" max="72"/>
</expect>
