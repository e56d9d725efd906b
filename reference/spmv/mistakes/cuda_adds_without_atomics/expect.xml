<expect backend="cuda" timed="false">
  <finding code="race" at="y[low] +="/>
  <finding code="wrong-answer"/>
  <score min="0" max="0"/>
</expect>
