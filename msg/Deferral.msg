# A claim that waits for its evidence.
Claim claim
# The tick on which it was first deferred.
uint32 since_seq
