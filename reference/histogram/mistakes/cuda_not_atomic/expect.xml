<expect backend="cuda" reference="naive" timed="false">
  <finding code="race" at="++bins" says="`bins`"/>
  <finding code="wrong-answer" says="The bins add up to"/>
  <score min="0" max="45"/>
</expect>
