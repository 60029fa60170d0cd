# The episode as text, a row a line. rqt's Topic Monitor would show one string with line breaks on a single row.
string subgoal
# The latest, oldest first.
std_msgs/String[] verdicts
std_msgs/String[] bank
