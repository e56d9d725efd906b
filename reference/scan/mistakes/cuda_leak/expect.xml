<expect backend="cuda" reference="handout" timed="false">
  <finding code="leak" at="cudaMalloc"/>
  <score min="76" max="76"/>
</expect>
