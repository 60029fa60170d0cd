# How one node is set up. It is sent as the node starts, and the executor's again as its policy server comes and goes.
string node
# gamma's.
string version
# The harness's alone: the version of the rules by which it judges. Empty in a record that names none.
string rules
Setting[] parameters
# The name of each model and adapter that it has loaded, and what identifies its weights. The executor has
# its policy server's metadata here, as `policy`, while it is connected.
Setting[] models
# The harness's pack: the name and the text of each file, with pack.yaml first.
Setting[] pack
