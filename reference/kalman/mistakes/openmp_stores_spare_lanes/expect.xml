<expect backend="openmp" timed="false">
  <finding code="out-of-bounds"/>
  <finding code="wrong-answer" optional="true"/>
  <score min="60" max="64"/>
</expect>
