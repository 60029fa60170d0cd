rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 28100000000
  files:
  - duration:
      nanoseconds: 28100000000
    message_count: 545
    path: bag_format_3_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000000
  message_count: 545
  relative_file_paths:
  - bag_format_3_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /gamma/bank
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Bank
  - message_count: 280
    topic_metadata:
      name: /gamma/camera/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
  - message_count: 37
    topic_metadata:
      name: /gamma/claims
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Claims
  - message_count: 37
    topic_metadata:
      name: /gamma/decision
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Decision
  - message_count: 1
    topic_metadata:
      name: /gamma/episode
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Episode
  - message_count: 37
    topic_metadata:
      name: /gamma/new_lines
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/NewLines
  - message_count: 37
    topic_metadata:
      name: /gamma/proposal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Proposal
  - message_count: 4
    topic_metadata:
      name: /gamma/setup
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Setup
  - message_count: 37
    topic_metadata:
      name: /gamma/subgoal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Directive
  - message_count: 37
    topic_metadata:
      name: /gamma/verdicts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Verdicts
  - message_count: 37
    topic_metadata:
      name: /gamma/window
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gamma_ros/msg/Window
  version: 5
