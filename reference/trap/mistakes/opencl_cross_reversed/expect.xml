<expect backend="opencl" timed="false">
  <finding code="wrong-answer" says="sign of the Lorentz force"/>
  <score min="0" max="80"/>
</expect>
