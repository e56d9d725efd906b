<expect backend="cuda" timed="false">
  <finding code="unchecked-device"/>
  <finding code="unchecked-allocation" at="cudaMalloc"/>
  <finding code="unchecked-transfer" at="HostToDevice"/>
  <finding code="unchecked-transfer" at="DeviceToHost"/>
  <finding code="unchecked-launch" at="run_step&lt;&lt;&lt;"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="0" max="0"/>
  <score of="safety" min="10" max="10"/>
  <score min="60" max="60"/>
</expect>
