# A node's heartbeat.
# The node's role, such as "writer".
string node
# The last episode that it has heard of.
string episode
# Why it cannot go on with that episode. Empty when it can.
string fault
# Whether that episode was running, as far as it has heard.
bool is_running
# Why the arm must hold until this node can go on, such as a full disk.
string hold
# It differs for each start of the node.
uint64 instance
