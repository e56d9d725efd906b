<expect backend="cuda" reference="plain" timed="false">
  <finding code="race" says="cudaStreamNonBlocking"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="0" max="74"/>
</expect>
