<expect backend="cuda" reference="naive" timed="false">
  <finding code="leak" at="cudaMalloc"/>
  <score min="76" max="76"/>
</expect>
