# The operator's labels for an episode, by which `gamma runs` finds and compares runs. A bag's last message has them all.
string episode
string[] tags
