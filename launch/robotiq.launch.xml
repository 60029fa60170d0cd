<?xml version="1.0"?>
<!-- A Robotiq 2F-85 beside an arm whose bring-up has no place for it. Its controller manager, its joint states and its
     description are in the namespace `robotiq`, apart from the arm's. See docs/real-arm.md. -->
<launch>
  <arg name="com_port" default="/dev/ttyUSB0" description="The gripper's serial port"/>

  <let name="controllers" value="$(find-pkg-share gamma_ros)/config/controllers/robotiq.yaml"/>
  <let name="xacro" value="$(find-pkg-share robotiq_description)/urdf/robotiq_2f_85_gripper.urdf.xacro"/>
  <node pkg="robot_state_publisher" exec="robot_state_publisher" namespace="robotiq">
    <param name="robot_description" type="str" value="$(command 'xacro $(var xacro) use_fake_hardware:=false com_port:=$(var com_port)')"/>
    <!-- In this description the gripper stands on `world`, and not on the arm. -->
    <remap from="/tf" to="tf"/>
    <remap from="/tf_static" to="tf_static"/>
  </node>
  <node pkg="controller_manager" exec="ros2_control_node" namespace="robotiq" output="screen">
    <param from="$(var controllers)"/>
    <!-- For Humble. -->
    <remap from="~/robot_description" to="robot_description"/>
  </node>
  <node pkg="controller_manager" exec="spawner" namespace="robotiq" output="screen"
        args="joint_state_broadcaster robotiq_gripper_controller --param-file $(var controllers)"/>
</launch>
