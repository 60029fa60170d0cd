rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 8802584015
  files:
  - duration:
      nanoseconds: 8802584015
    message_count: 212
    path: 20261230T112105Z_b8b100_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000000
  - duration:
      nanoseconds: 0
    message_count: 1
    path: 20261230T112105Z_b8b100_1.mcap
    starting_time:
      nanoseconds_since_epoch: 1008800000000
  message_count: 213
  relative_file_paths:
  - 20261230T112105Z_b8b100_0.mcap
  - 20261230T112105Z_b8b100_1.mcap
  starting_time:
    nanoseconds_since_epoch: 1000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 12
    topic_metadata:
      name: /gamma/bank
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Bank
  - message_count: 45
    topic_metadata:
      name: /gamma/camera/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
  - message_count: 12
    topic_metadata:
      name: /gamma/claims
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Claims
  - message_count: 12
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
  - message_count: 1
    topic_metadata:
      name: /gamma/mark
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Mark
  - message_count: 12
    topic_metadata:
      name: /gamma/proposal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Proposal
  - message_count: 8
    topic_metadata:
      name: /gamma/setup
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Setup
  - message_count: 13
    topic_metadata:
      name: /gamma/subgoal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Directive
  - message_count: 72
    topic_metadata:
      name: /gamma/timing
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Timing
  - message_count: 12
    topic_metadata:
      name: /gamma/verdicts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Verdicts
  - message_count: 12
    topic_metadata:
      name: /gamma/window
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Window
  version: 5
