# A box around one object, in the policy's image frame.
string class_name
# From 0 to 1.
float32 score
# The box's centre and size, in pixels.
float32 row
float32 col
float32 height
float32 width
