<expect backend="cuda" status="needs_review">
  <finding code="device-underused"/>
  <score of="correctness" min="50" max="50"/>
</expect>
