<expect backend="cuda" reference="plain" timed="false">
  <finding code="wrong-answer" says="One thread's count is missing"/>
  <score of="correctness" min="40" max="40"/>
  <score min="70" max="70"/>
</expect>
