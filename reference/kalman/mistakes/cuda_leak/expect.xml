<expect backend="cuda" reference="handout" timed="false">
  <finding code="leak" at="cudaMalloc"/>
  <score min="66" max="66"/>
</expect>
