<expect backend="opencl" reference="naive" timed="false">
  <finding code="wrong-answer" says="rows and columns swapped"/>
  <score min="35" max="40"/>
</expect>
