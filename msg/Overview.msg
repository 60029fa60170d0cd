# All that the rqt plug-in shows of the present or the last episode. No record holds it.
Episode episode
Directive directive
# As far as the bank can ground it.
PlanStep[] plan
BankLine[] bank
# The latest, oldest first.
Ruling[] rulings
# The newest frame as the detector saw it, and what was found in that very frame.
sensor_msgs/CompressedImage[<=1] frame
Detection[] detections
Track[] tracks
