# A controller manager for a Robotiq 2F-85 alone, as robotiq.launch.xml starts it.
/**/controller_manager:
  ros__parameters:
    update_rate: 100

/**/joint_state_broadcaster:
  ros__parameters:
    type: joint_state_broadcaster/JointStateBroadcaster

/**/robotiq_gripper_controller:
  ros__parameters:
    # On Humble: position_controllers/GripperActionController.
    type: parallel_gripper_action_controller/GripperActionController
    joint: robotiq_85_left_knuckle_joint
    state_interfaces: [position, velocity]
    # Without this, a goal's effort is ignored, and the fingers squeeze with about 117 N. Humble's controller has no
    # such parameter: there, set `gripper_force_multiplier` in the URDF to a share of 235 N.
    max_effort_interface: robotiq_85_left_knuckle_joint/set_gripper_max_effort
    # Until the first goal.
    max_effort: 40.0
    # Fingers that stop on an object have done their job.
    allow_stalling: true
    stall_timeout: 0.05
    goal_tolerance: 0.02
