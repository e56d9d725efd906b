<expect backend="cuda" reference="naive" timed="false">
  <finding code="wrong-answer" says="size in bytes"/>
  <score min="0" max="0"/>
</expect>
