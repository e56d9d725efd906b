<expect backend="cuda" reference="plain" timed="false">
  <finding code="wrong-answer" says="the last particle pushes no other"/>
  <score min="52" max="62"/>
</expect>
