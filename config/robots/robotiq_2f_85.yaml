# A Robotiq 2F-85 on any arm. Its joint is an angle in radians, and the width is taken as linear in it.
gripper:
  model: Robotiq 2F-85
  joints: [robotiq_85_left_knuckle_joint]
  closed: {position: 0.79, width: 0.0}
  open: {position: 0.0, width: 0.085}
hand: {link: robotiq_85_base_link, offset: [0.0, 0.0, 0.15]}
