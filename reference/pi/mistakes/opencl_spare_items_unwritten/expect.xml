<expect backend="opencl" reference="handout" timed="false">
  <finding code="uninitialized"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="0" max="74"/>
</expect>
