<expect backend="cuda" timed="false">
  <finding code="no-block-reduction" at="sums[thread]" says="every thread writes"/>
  <score of="correctness" min="35" max="35"/>
  <score min="65" max="65"/>
</expect>
