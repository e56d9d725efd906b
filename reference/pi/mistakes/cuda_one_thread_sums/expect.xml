<expect backend="cuda" reference="plain" timed="false">
  <finding code="no-block-reduction" at="counts[other]" says="one thread adds"/>
  <score of="correctness" min="35" max="35"/>
  <score min="65" max="65"/>
</expect>
