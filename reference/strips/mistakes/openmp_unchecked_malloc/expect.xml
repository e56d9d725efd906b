<expect backend="openmp" reference="sweep_in_c" timed="false">
  <finding code="unchecked-allocation" at="realloc"/>
  <finding code="leak" at="realloc"/>
  <score min="53" max="53"/>
</expect>
