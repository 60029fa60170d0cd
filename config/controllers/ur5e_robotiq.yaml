# docs/real-arm.md says how to load these.
/**/gamma_arm_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    # A trajectory that comes before its stamp starts from the last command, and not from the arm that lags it.
    interpolate_from_desired_state: true
    # Humble's name for that.
    open_loop_control: true
    # This long after a trajectory's end it holds the arm where that is. Otherwise it would push a blocked arm for ever,
    # should the executor die.
    cmd_timeout: 0.5
    allow_nonzero_velocity_at_trajectory_end: false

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
