<expect backend="cuda" reference="naive" timed="false">
  <finding code="wrong-answer" says="added to what *total held"/>
  <score min="0" max="0"/>
</expect>
