<expect backend="cuda" reference="plain" timed="false">
  <finding code="out-of-bounds" at="i &lt;= size" says="just past its end"/>
  <!-- On a GPU, a large buffer may end where its page does. -->
  <finding code="crash" optional="true"/>
  <score of="correctness" min="48" max="50"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="4" max="4"/>
  <score min="72" max="74"/>
</expect>
