<?xml version="1.0" encoding="UTF-8"?>
<!-- How each <parameter> of the manifest changes the lab's files as gpulab reads them. -->
<variants>
  <parameter name="first-axis" original="x" choices="x y">
    <!-- Solutions that go level by level, and the checker. -->
    <replace pattern="((level\.)?(depth|level)) % 2" with="($1 + 1) % 2"/>
    <replace pattern="(find_bounds&lt;&lt;&lt;1, 1&gt;&gt;&gt;\(n, points, along, across, bounds\);)"
             with="$1&#10;    std::swap(along, across);"/>
    <replace pattern="axis == 0 \? on\.along" with="axis == 1 ? on.along"/>
    <!-- Solutions that recurse. -->
    <replace files="solution.* *.cuh" pattern="(\.build\(.*), 0\);" with="$1, 1);"/>
    <replace pattern="(write_nodes\(points, .*, n), 0\);" with="$1, 1);"/>
    <replace pattern="build&lt;0&gt;" with="build&lt;1&gt;"/>
    <replace pattern="axis = 0; !jobs" with="axis = 1; !jobs"/>
    <!-- What students read. -->
    <replace pattern="X at the root, then Y and X" with="Y at the root, then X and Y"/>
    <replace pattern="The root splits along X" with="The root splits along Y"/>
    <replace files="README.md" pattern="## The idea"
             with="**In this course, the root splits along Y.** The figure and the worked examples start with X, so swap X and Y as you&#10;read them. In a node, the axis is still 0 for X and 1 for Y.&#10;&#10;## The idea"/>
    <replace files="README.md" pattern="the whole range and the X axis" with="the whole range and the Y axis"/>
    <replace files="README.md" pattern="(Sort `order` by|position is the) X" with="$1 Y"/>
    <replace files="README.md" pattern="; prints the tree above" with=""/>
    <replace files="README.md" pattern="[ ]*cmp out\.txt .*\n" with=""/>
    <remove files="*.tree.txt"/>
  </parameter>
</variants>
