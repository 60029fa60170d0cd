# A node's heartbeat.
# The node's role, such as "writer".
string node
# The last episode that it has heard of.
string episode
# Why it cannot go on with that episode. Empty when it can.
string fault
