<expect backend="opencl" reference="naive" timed="false">
  <finding code="wrong-answer" says="each point must be there once"/>
  <score min="0" max="0"/>
</expect>
