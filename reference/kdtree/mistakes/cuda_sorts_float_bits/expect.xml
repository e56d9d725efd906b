<expect backend="cuda" timed="false">
  <finding code="wrong-answer" says="in the order of their bits"/>
  <score min="73" max="77"/>
</expect>
