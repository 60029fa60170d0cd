# Where the hand went while its fingers were closed, on something or on nothing.
# The track that they held. Empty when they held nothing, or no hand was seen at one.
uint32[<=1] track
builtin_interfaces/Time began
# The hand as they closed, and where it has been last since.
geometry_msgs/Pose origin
geometry_msgs/Point end
# When they opened.
builtin_interfaces/Time[<=1] ended
