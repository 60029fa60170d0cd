# The trajectory controller that Franka's bring-up lacks. docs/real-arm.md says how to load it.
/**/gamma_arm_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
    # Torques, as its position interface also limits jerk, and gamma does not.
    command_interfaces: [effort]
    state_interfaces: [position, velocity]
    # The gains of Franka's MoveIt configuration.
    gains:
      fr3_joint1: {p: 600.0, d: 30.0}
      fr3_joint2: {p: 600.0, d: 30.0}
      fr3_joint3: {p: 600.0, d: 30.0}
      fr3_joint4: {p: 600.0, d: 30.0}
      fr3_joint5: {p: 250.0, d: 10.0}
      fr3_joint6: {p: 150.0, d: 10.0}
      fr3_joint7: {p: 50.0, d: 5.0}
    # A trajectory that comes before its stamp starts from the last command, and not from the arm that lags it.
    # Humble's `open_loop_control` does that too, but would switch the gains off.
    interpolate_from_desired_state: true
    # This long after a trajectory's end it holds the arm where that is. Otherwise it would push a blocked arm for ever,
    # should the executor die.
    cmd_timeout: 0.5
    allow_nonzero_velocity_at_trajectory_end: false
