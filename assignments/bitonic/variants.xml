<?xml version="1.0" encoding="UTF-8"?>
<!-- How each <parameter> of the manifest changes the lab's files as gpulab reads them. -->
<variants>
  <parameter name="order" original="ascending" choices="ascending descending">
    <!-- Every comparison of the network is reversed, and the padding is the smallest key. -->
    <replace pattern="(&amp; (step\.)?k\)) == 0" with="$1 != 0"/>
    <replace files="network.cpp" pattern="form == Form::flip \|\|" with="form != Form::flip &amp;&amp;"/>
    <replace files="kernels.cuh" pattern="small = min(\(held.*\n.*)max\(" with="small = max$1min("/>
    <replace files="solution.* *.cuh checker.cpp" pattern="INT32_MAX" with="INT32_MIN"/>
    <replace files="solution.* *.cuh checker.cpp" pattern="int32_t&gt;::max\(\)" with="int32_t&gt;::min()"/>
    <replace files="network.cpp" pattern="0x80000000U" with="0x7FFFFFFFU"/>
    <!-- Sorts from libraries. -->
    <replace files="checker.cpp" pattern="(is_sorted\(actual)\)" with="$1, std::greater{})"/>
    <replace files="solution.* *.cuh" pattern="(std::sort\(.*)\);" with="$1, std::greater{});"/>
    <replace files="solution.* *.cuh" pattern="(thrust::sort\(.*)\);" with="$1, thrust::greater&lt;int&gt;());"/>
    <replace pattern="cuda::std::less" with="cuda::std::greater"/>
    <replace pattern="RadixSort::SortKeys\(" with="RadixSort::SortKeysDescending("/>
    <!-- What students read. -->
    <replace files="*.hpp" pattern="the output is sorted\."
             with="the output is sorted,&#10;// with the largest key first."/>
    <replace files="README.md" pattern="## The idea"
             with="**In this course, sort in descending order.** The figure and the worked examples show the ascending network.&#10;Reverse every one of its comparisons, in either form.&#10;&#10;## The idea"/>
    <replace files="README.md" pattern="ascending order if \(i &amp; k\) == 0, else in descending"
             with="descending order if (i &amp; k) == 0, else in ascending"/>
    <replace files="README.md" pattern="`INT32_MAX`(\.| a safe)" with="`INT32_MIN`$1"/>
    <replace files="README.md" pattern="[ ]*cmp out\.txt .*\n" with=""/>
    <remove files="*.sorted.txt"/>
  </parameter>
</variants>
