<expect backend="cuda" timed="false">
  <finding code="wrong-answer" says="one step too few"/>
  <score min="0" max="80"/>
</expect>
