# Copy this file, edit it, and pass it as params_file:=FILE. docs/parameters.md lists every parameter.
# What it sets wins over a launch file's presets, so what they set is commented out.
/**:
  ros__parameters:
    pack: robomme
    image_topic: camera/image_raw
    wrist_image_topic: wrist_camera/image_raw
    # robot: auto
    # joint_topic: joint_states

/**/grounding:
  ros__parameters:
    pose_topic: hand_pose
    camera_timeout: 20.0

/**/executor:
  ros__parameters:
    policy_url: ws://127.0.0.1:8000
    # policy_name: cups_30000
    speed_scale: 0.25
    enable_motion: false
    # embodiment: pi05_droid

/**/bank:
  ros__parameters:
    bank_file: ""

/**/recorder:
  ros__parameters:
    bag_folder: ""
