<expect backend="cuda" timed="false">
  <finding code="wrong-answer" says="does not halve its points"/>
  <score min="0" max="80"/>
</expect>
