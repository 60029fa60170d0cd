# shellcheck shell=bash
# The two gripper actions of control_msgs, for a ROS that lacks that package. Only their fields are declared here.

declare_control_msgs() {
  mkdir -p "$1/msg" "$1/action"
  printf '%s\n' 'float64 position' 'float64 max_effort' >"$1/msg/GripperCommand.msg"
  local state=('float64 position' 'float64 effort') flags=('bool stalled' 'bool reached_goal')
  printf '%s\n' 'GripperCommand command' --- "${state[@]}" "${flags[@]}" --- "${state[@]}" "${flags[@]}" \
    >"$1/action/GripperCommand.action"
  local joints=sensor_msgs/JointState
  printf '%s\n' "$joints command" --- "$joints state" "${flags[@]}" --- "$joints state" \
    >"$1/action/ParallelGripperCommand.action"
  sed 's|<name>gamma_ros<|<name>control_msgs<|; /control_msgs<\/depend>/d' "$ROOT/package.xml" >"$1/package.xml"
  cat >"$1/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.19)
project(control_msgs)
foreach(package ament_cmake rosidl_default_generators sensor_msgs)
  find_package(${package} REQUIRED)
endforeach()
rosidl_generate_interfaces(control_msgs
  msg/GripperCommand.msg action/GripperCommand.action action/ParallelGripperCommand.action DEPENDENCIES sensor_msgs)
ament_package()
END
}

build_control_msgs() {
  say "building the gripper actions of control_msgs (under a minute)"
  declare_control_msgs "$1/source"
  build_ros_package "$1/source" "$1"
}

use_control_msgs() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"$AMENT_PREFIX_PATH"
  for prefix in "${prefixes[@]}"; do
    [ ! -d "$prefix/share/control_msgs" ] || return 0
  done
  prefix=$CACHE/control_msgs-$ROS_FLAVOUR-$(digest "${BASH_SOURCE[0]}")
  once "$prefix" build_control_msgs
  prepend AMENT_PREFIX_PATH "$prefix"
  prepend LD_LIBRARY_PATH "$prefix/lib"
  prepend PYTHONPATH "$(dirname "$(find "$prefix" -type d -path '*-packages/control_msgs')")"
}
