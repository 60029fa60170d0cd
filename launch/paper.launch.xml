<?xml version="1.0"?>
<!-- The memory graph with the paper's models. It also takes every argument of memory.launch.py. -->
<launch>
  <arg name="models" default="9b" description="SAM 3 with Qwen3.5 at that size, or with the rules and the plan">
    <choice value="9b"/>
    <choice value="0.8b"/>
    <choice value="sam3"/>
  </arg>
  <include file="$(find-pkg-share gamma_ros)/launch/memory.launch.py">
    <arg name="preset" value="$(find-pkg-share gamma_ros)/params/paper_$(var models).yaml"/>
    <arg name="agents_together" value="true"/>
  </include>
</launch>
