<expect backend="cuda" reference="plain" timed="false" only-on="gpu">
  <finding code="wrong-answer" says="low 32 bits"/>
  <score min="76.6" max="76.7"/>
</expect>
