# Copy this file, edit it, and pass it as params_file:=FILE. docs/parameters.md lists every parameter.
/**:
  ros__parameters:
    pack: robomme

/**/grounding:
  ros__parameters:
    image_topic: camera/image_raw
    joint_topic: joint_states
    pose_topic: hand_pose
    robot: auto
    camera_timeout: 20.0

/**/bank:
  ros__parameters:
    bank_file: ""

/**/recorder:
  ros__parameters:
    bag_folder: ""
