<expect backend="cuda" reference="handout" timed="false">
  <finding code="wrong-answer" says="each is not transposed"/>
  <finding code="uninitialized" optional="true"/>
  <score min="0" max="0"/>
</expect>
