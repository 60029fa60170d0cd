rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 1006203026335
  files:
  - duration:
      nanoseconds: 1006203026335
    message_count: 173
    path: 20261230T112053Z_90adcc_0.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 173
  relative_file_paths:
  - 20261230T112053Z_90adcc_0.mcap
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 10
    topic_metadata:
      name: /gamma/bank
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Bank
  - message_count: 32
    topic_metadata:
      name: /gamma/camera/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
  - message_count: 10
    topic_metadata:
      name: /gamma/claims
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Claims
  - message_count: 10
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
  - message_count: 10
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
  - message_count: 11
    topic_metadata:
      name: /gamma/subgoal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Directive
  - message_count: 60
    topic_metadata:
      name: /gamma/timing
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Timing
  - message_count: 10
    topic_metadata:
      name: /gamma/verdicts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Verdicts
  - message_count: 10
    topic_metadata:
      name: /gamma/window
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Window
  version: 5
