<expect backend="cuda" reference="plain" timed="false">
  <finding code="leak" at="cudaMalloc(&amp;keys"/>
  <score of="safety" min="6" max="6"/>
  <score min="76" max="76"/>
</expect>
