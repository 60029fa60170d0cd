# Everything measured or reported during one tick. It is the memory stage's only input.
Tick tick
builtin_interfaces/Time start
string instruction
# The pack and the detector that made this window. Stages refuse another pack than their own.
string pack_digest
string detector
# Every tracked frame, oldest first. The first view is the previous window's last, with the last hand that was seen in that window.
View[] views
Track[] tracks
# Those that are open or ended lately.
Grasp[] grasps
# Those of this phase, oldest first.
Pass[] passes
# From `start` to the end. Empty during a demonstration, which is read from pixels alone.
RobotSample[] robot
Gap[] gaps
Notice[] notices
# Those that are open or ended lately, oldest first. They need the hand's pose and the gripper's width.
Haul[] hauls
Tilt[] tilts
CameraState camera
