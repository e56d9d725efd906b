<expect backend="cuda" reference="naive" timed="false">
  <finding code="wrong-answer" says="of the image's edge"/>
  <score min="30" max="42"/>
</expect>
