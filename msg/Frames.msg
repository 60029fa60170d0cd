# The frames that are new in a window, as PNG in the policy's image frame.
Tick tick
sensor_msgs/CompressedImage[] images
