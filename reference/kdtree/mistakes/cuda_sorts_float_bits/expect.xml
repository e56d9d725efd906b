<expect backend="cuda" timed="false">
  <finding code="wrong-answer" says="in the order of their bits"/>
  <score min="0" max="80"/>
</expect>
