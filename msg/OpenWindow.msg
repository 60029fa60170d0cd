# The window that is still being filled, so that a model can read its frames as they come. No record holds it.
# Its views so far. It has no tracks and no robot state, and its tick has no end.
Window window
# The pictures of those views that a model is shown, as in Frames.
sensor_msgs/CompressedImage[] images
