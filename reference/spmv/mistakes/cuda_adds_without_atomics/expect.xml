<expect backend="cuda" reference="entry_threads" timed="false">
  <finding code="race" at="y[low] +="/>
  <finding code="wrong-answer"/>
  <score min="28.67" max="28.67"/>
</expect>
