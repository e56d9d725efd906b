<expect backend="cuda" reference="plain" timed="false">
  <finding code="wrong-answer" says="one step too few"/>
  <score min="62" max="72"/>
</expect>
