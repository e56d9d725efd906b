<expect backend="cuda" reference="naive" timed="false">
  <finding code="unchecked-launch" at="add&lt;&lt;&lt;"/>
  <score min="75" max="75"/>
</expect>
