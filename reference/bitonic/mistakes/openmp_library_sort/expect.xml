<expect backend="openmp" reference="plain" status="needs_review" timed="false">
  <finding code="forbidden-library" at="std::sort("/>
  <score of="correctness" min="50" max="50"/>
</expect>
