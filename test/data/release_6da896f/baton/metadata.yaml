rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 19204304121
  files:
  - duration:
      nanoseconds: 19204304121
    message_count: 2263
    path: 20261230T112126Z_c3da80_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798629686613489680
  message_count: 2263
  relative_file_paths:
  - 20261230T112126Z_c3da80_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1798629686613489680
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 36
    topic_metadata:
      name: /gamma/arm
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/ArmStatus
  - message_count: 867
    topic_metadata:
      name: /gamma/arm/command
      offered_qos_profiles: ''
      serialization_format: cdr
      type: trajectory_msgs/msg/JointTrajectory
  - message_count: 4
    topic_metadata:
      name: /gamma/arm/gripper
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 906
    topic_metadata:
      name: /gamma/arm/measured
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
  - message_count: 25
    topic_metadata:
      name: /gamma/bank
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Bank
  - message_count: 7
    topic_metadata:
      name: /gamma/baton/gate
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Gate
  - message_count: 97
    topic_metadata:
      name: /gamma/camera/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
  - message_count: 25
    topic_metadata:
      name: /gamma/claims
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Claims
  - message_count: 25
    topic_metadata:
      name: /gamma/decision
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Decision
  - message_count: 2
    topic_metadata:
      name: /gamma/episode
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Episode
  - message_count: 9
    topic_metadata:
      name: /gamma/policy
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/PolicyCall
  - message_count: 25
    topic_metadata:
      name: /gamma/proposal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Proposal
  - message_count: 10
    topic_metadata:
      name: /gamma/setup
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Setup
  - message_count: 25
    topic_metadata:
      name: /gamma/subgoal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Directive
  - message_count: 150
    topic_metadata:
      name: /gamma/timing
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Timing
  - message_count: 25
    topic_metadata:
      name: /gamma/verdicts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Verdicts
  - message_count: 25
    topic_metadata:
      name: /gamma/window
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Window
  version: 5
