<expect backend="cuda" reference="naive" timed="false">
  <finding code="unchecked-launch" at="move_elements&lt;&lt;&lt;"/>
  <score min="75" max="75"/>
</expect>
