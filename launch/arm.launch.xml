<?xml version="1.0"?>
<!-- The memory graph and the executor. It also takes every argument of memory.launch.py. See docs/real-arm.md. -->
<launch>
  <arg name="arm" description="The robot file and its driver's topics. With `other`, set `robot` and the topics yourself">
    <choice value="fr3"/>
    <choice value="fr3_robotiq"/>
    <choice value="ur5e_robotiq"/>
    <choice value="other"/>
  </arg>
  <arg name="shadow" default="false" description="Watch beside another stack: no executor is started">
    <choice value="true"/>
    <choice value="false"/>
  </arg>
  <arg name="models" default="embedded" description="The pack's detector with the rules and the plan, or one of paper.launch.xml's">
    <choice value="embedded"/>
    <choice value="9b"/>
    <choice value="0.8b"/>
    <choice value="sam3"/>
  </arg>

  <let name="params" value="$(find-pkg-share gamma_ros)/params"/>
  <let name="has_models" value="$(not $(equals $(var models) embedded))"/>
  <let name="arm_preset" value="$(var params)/arm_$(var arm).yaml" unless="$(equals $(var arm) other)"/>
  <let name="preset" value="$(var params)/paper_$(var models).yaml" if="$(var has_models)"/>
  <include file="$(find-pkg-share gamma_ros)/launch/memory.launch.py">
    <arg name="agents_together" value="$(var has_models)"/>
    <arg name="executor" value="$(not $(var shadow))"/>
  </include>
</launch>
