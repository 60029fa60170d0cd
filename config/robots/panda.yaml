# A Franka Emika Panda with its own hand. Each finger's joint is half the width.
gripper:
  joints: [panda_finger_joint1, panda_finger_joint2]
  closed: {position: 0.0, width: 0.0}
  open: {position: 0.04, width: 0.08}
hand: {link: panda_hand, offset: [0.0, 0.0, 0.1034]}
