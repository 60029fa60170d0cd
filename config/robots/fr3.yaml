# A Franka Research 3 with its own hand. Each finger's joint is half the width.
gripper:
  joints: [fr3_finger_joint1, fr3_finger_joint2]
  closed: {position: 0.0, width: 0.0}
  open: {position: 0.04, width: 0.08}
hand: {link: fr3_hand, offset: [0.0, 0.0, 0.1034]}
