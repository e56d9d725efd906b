<?xml version="1.0" encoding="UTF-8"?>
<!-- How each <parameter> of the manifest changes the lab's files as gpulab reads them. -->
<variants>
  <parameter name="second-word" original="0" from="0" to="1000000000">
    <replace files="*.c* *.hpp README.md" pattern="(philox\(\s*(\{|\(uint4\)\()[^,{}]*), 0," with="$1, @VALUE@,"/>
    <replace files="*.c* *.hpp README.md" pattern=", 0, &amp;state" with=", @VALUE@ULL &lt;&lt; 34, &amp;state"/>
    <replace files="README.md" pattern="[ ]*cmp out\.txt .*\n" with=""/>
    <remove files="*.hits.txt"/>
  </parameter>

  <parameter name="fourth-word" original="0" from="0" to="1000000000">
    <replace files="*.c* *.hpp README.md" pattern=", 0([})],\s*(seed|keys|draw\.seed)\))" with=", @VALUE@$1"/>
    <replace files="*.c* *.hpp README.md" pattern="curand_init\(seed,"
             with="curand_init(seed, (@VALUE@ULL &lt;&lt; 32) +"/>
    <replace files="README.md" pattern="[ ]*cmp out\.txt .*\n" with=""/>
    <remove files="*.hits.txt"/>
  </parameter>
</variants>
