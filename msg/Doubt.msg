# It matters which of several objects is which, and the evidence does not say.
# For a name that fits several objects, it has that name as its class, and track 0.
Object subject
# It is, or is under, one of these. They are in order from the left.
Object[] candidates
