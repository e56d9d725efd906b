<expect backend="openmp" timed="false">
  <finding code="unchecked-allocation" at="std::malloc"/>
  <finding code="leak" at="std::malloc"/>
  <score of="correctness" min="50" max="50"/>
  <score of="error_handling" min="0" max="0"/>
  <score of="safety" min="6" max="6"/>
  <score min="56" max="56"/>
</expect>
