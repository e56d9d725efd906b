<expect backend="openmp" reference="handout" timed="false">
  <finding code="out-of-bounds"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="60" max="64"/>
</expect>
