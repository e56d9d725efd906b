<expect backend="cuda">
  <finding code="out-of-bounds" at="i &lt;= size" says="just past its end"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="20" max="20"/>
  <score of="safety" min="4" max="4"/>
  <score min="81" max="87"/>
</expect>
