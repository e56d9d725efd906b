<expect backend="openmp" reference="plain" timed="false">
  <finding code="wrong-answer" says="node 1 (root, left; 4 points from order[0]) says that its right child is node 2, but that is node 3"/>
  <score min="35" max="40"/>
</expect>
