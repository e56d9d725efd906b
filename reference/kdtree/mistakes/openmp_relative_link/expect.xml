<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="node 1 (root, left; 8 points from order[0]) says that its right child is node 2, but that is node 3"/>
  <score min="41" max="45"/>
</expect>
