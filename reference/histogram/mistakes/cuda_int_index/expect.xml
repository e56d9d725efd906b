<expect backend="cuda" reference="handout" only-on="gpu" timed="false">
  <finding code="wrong-answer" says="64-bit index"/>
  <score min="76" max="76"/>
</expect>
