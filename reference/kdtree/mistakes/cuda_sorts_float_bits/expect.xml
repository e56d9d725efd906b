<expect backend="cuda" reference="plain" timed="false">
  <finding code="wrong-answer" says="in the order of their bits"/>
  <score min="70" max="77"/>
</expect>
