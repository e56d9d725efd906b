<expect backend="cuda" reference="plain" timed="false">
  <finding code="wrong-answer" says="does not halve its points"/>
  <score min="66" max="74"/>
</expect>
