<expect backend="cuda" reference="handout">
  <finding code="wrong-answer"/>
  <finding code="race" at="tile[low" says="`tile`"/>
  <score of="safety" min="4" max="4"/>
  <score of="performance" min="0" max="0"/>
  <score min="24" max="60"/>
</expect>
