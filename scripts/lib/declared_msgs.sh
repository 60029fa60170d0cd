# shellcheck shell=bash
# What gamma uses of other projects' interfaces, for a ROS that lacks them. Only the fields are declared here.

declare_control_msgs() {
  mkdir -p "$1/msg" "$1/action"
  printf '%s\n' 'float64 position' 'float64 max_effort' >"$1/msg/GripperCommand.msg"
  local state=('float64 position' 'float64 effort') flags=('bool stalled' 'bool reached_goal')
  printf '%s\n' 'GripperCommand command' --- "${state[@]}" "${flags[@]}" --- "${state[@]}" "${flags[@]}" \
    >"$1/action/GripperCommand.action"
  local joints=sensor_msgs/JointState
  printf '%s\n' "$joints command" --- "$joints state" "${flags[@]}" --- "$joints state" \
    >"$1/action/ParallelGripperCommand.action"
  local point=trajectory_msgs/JointTrajectoryPoint parts=(reference feedback error output)
  {
    printf '%s\n' 'std_msgs/Header header' 'string[] joint_names' "${parts[@]/#/$point }" 'string[] multi_dof_joint_names'
    printf 'trajectory_msgs/MultiDOFJointTrajectoryPoint multi_dof_%s\n' "${parts[@]}"
    echo 'float64 speed_scaling_factor'
  } >"$1/msg/JointTrajectoryControllerState.msg"
}

declare_franka_msgs() {
  mkdir -p "$1/msg" "$1/action"
  printf '%s\n' 'float64 inner 0.005' 'float64 outer 0.005' >"$1/msg/GraspEpsilon.msg"
  local answers=(--- 'bool success' 'string error' --- 'float64 current_width')
  printf '%s\n' 'float64 width' 'GraspEpsilon epsilon' 'float64 speed' 'float64 force' "${answers[@]}" >"$1/action/Grasp.action"
  printf '%s\n' 'float64 width' 'float64 speed' "${answers[@]}" >"$1/action/Move.action"
}

declare_tf2_msgs() {
  mkdir -p "$1/msg"
  echo 'geometry_msgs/TransformStamped[] transforms' >"$1/msg/TFMessage.msg"
}

declare_vision_msgs() {
  mkdir -p "$1/msg"
  printf '%s\n' 'float64 x' 'float64 y' >"$1/msg/Point2D.msg"
  printf '%s\n' 'Point2D position' 'float64 theta' >"$1/msg/Pose2D.msg"
  printf '%s\n' 'Pose2D center' 'float64 size_x' 'float64 size_y' >"$1/msg/BoundingBox2D.msg"
  printf '%s\n' 'string class_id' 'float64 score' >"$1/msg/ObjectHypothesis.msg"
  printf '%s\n' 'ObjectHypothesis hypothesis' 'geometry_msgs/PoseWithCovariance pose' \
    >"$1/msg/ObjectHypothesisWithPose.msg"
  printf '%s\n' 'std_msgs/Header header' 'ObjectHypothesisWithPose[] results' 'BoundingBox2D bbox' 'string id' \
    >"$1/msg/Detection2D.msg"
  printf '%s\n' 'std_msgs/Header header' 'Detection2D[] detections' >"$1/msg/Detection2DArray.msg"
}

# Usage: build_declared_package NAME PREFIX
build_declared_package() {
  say "building what gamma uses of $1 (under a minute)"
  "declare_$1" "$2/source"
  sed -E "s|<name>gamma_ros<|<name>$1<|; /(control|tf2|vision)_msgs<\/depend>/d" "$ROOT/package.xml" >"$2/source/package.xml"
  cat >"$2/source/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.19)
project($1)
foreach(package ament_cmake rosidl_default_generators geometry_msgs sensor_msgs std_msgs trajectory_msgs)
  find_package(\${package} REQUIRED)
endforeach()
file(GLOB interfaces RELATIVE "\${PROJECT_SOURCE_DIR}" msg/*.msg action/*.action)
rosidl_generate_interfaces($1 \${interfaces} DEPENDENCIES geometry_msgs sensor_msgs std_msgs trajectory_msgs)
ament_package()
END
  build_ros_package "$2/source" "$2"
}

use_declared_package() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"$AMENT_PREFIX_PATH"
  for prefix in "${prefixes[@]}"; do
    [ ! -d "$prefix/share/$1" ] || return 0
  done
  prefix=$CACHE/$1-$ROS_FLAVOUR-$(digest "${BASH_SOURCE[0]}")
  once "$prefix" build_declared_package "$1"
  prepend AMENT_PREFIX_PATH "$prefix"
  prepend LD_LIBRARY_PATH "$prefix/lib"
  prepend PYTHONPATH "$(dirname "$(find "$prefix" -type d -path "*-packages/$1")")"
}
