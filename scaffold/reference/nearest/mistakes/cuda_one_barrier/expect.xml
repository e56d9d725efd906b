<!-- A GPU may give the right answers by luck. The race is found all the same. -->
<expect backend="cuda" reference="handout" timed="false">
  <finding code="race" says="`tile`"/>
  <finding code="wrong-answer" optional="true"/>
  <score of="safety" min="4" max="4"/>
  <score min="55" max="74"/>
</expect>
