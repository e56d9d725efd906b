<expect backend="opencl" reference="naive" timed="false">
  <finding code="wrong-answer" says="sign of the Lorentz force"/>
  <score min="34" max="36"/>
</expect>
