# One request to the policy, and its reply as it came. Each part has the request's key as its name.
Setting[] texts
Numbers[] state
# PNG, with the key as the frame_id. A black picture for a camera that is not there has no stamp.
sensor_msgs/CompressedImage[] images
# The actions, step after step, and how many numbers each has.
float64[] chunk
uint32 action_size
# Why there is no chunk.
string error
float32 seconds
