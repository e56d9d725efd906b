<expect backend="opencl" reference="plain" timed="false">
  <finding code="unchecked-launch" at="clEnqueueNDRangeKernel"/>
  <finding code="leak" at="clCreateBuffer"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="15" max="15"/>
  <score of="safety" min="6" max="6"/>
  <score min="71" max="71"/>
</expect>
