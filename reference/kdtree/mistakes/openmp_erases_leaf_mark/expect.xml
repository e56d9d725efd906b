<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="erases the mark"/>
  <score min="0" max="0"/>
</expect>
