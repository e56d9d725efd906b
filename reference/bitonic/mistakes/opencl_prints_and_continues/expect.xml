<expect backend="opencl" reference="plain" timed="false">
  <finding code="unchecked-device" at="clCreateContext"/>
  <finding code="unchecked-allocation" at="clCreateBuffer"/>
  <finding code="unchecked-transfer" at="clEnqueueWriteBuffer"/>
  <finding code="unchecked-launch" at="clBuildProgram"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="0" max="0"/>
  <score of="safety" min="10" max="10"/>
  <score min="60" max="60"/>
</expect>
