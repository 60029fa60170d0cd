# What the detector found in one sampled frame.
string camera
builtin_interfaces/Time stamp
Detection[] detections
