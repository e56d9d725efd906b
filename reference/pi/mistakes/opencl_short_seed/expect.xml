<expect backend="opencl" reference="naive" timed="false">
  <finding code="wrong-answer" says="low 32 bits alone"/>
  <score min="0" max="0"/>
</expect>
